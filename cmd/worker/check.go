package main

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"arrowfeed/internal/cli/describe"
	"arrowfeed/internal/config"
	"arrowfeed/internal/ops"
)

type checkCommand struct {
	configFlag
	jsonFlag
	Connect bool `help:"Also try NATS, the streams' settings, permissions and the buckets. Nothing is changed."`
}

func (c checkCommand) Run(ctx context.Context) error {
	findings, err := c.findings(ctx)
	if err != nil {
		return err
	}
	if err := show(c.jsonFlag, findings, describe.Findings); err != nil {
		return err
	}
	if slices.ContainsFunc(findings, func(f ops.Finding) bool { return !f.OK }) {
		return errors.New("the check found faults")
	}
	return nil
}

func (c checkCommand) findings(ctx context.Context) ([]ops.Finding, error) {
	cfg, err := config.Load(c.Config)
	if invalid, ok := errors.AsType[*config.Error](err); ok && c.JSON {
		return faultsOf(invalid), nil
	}
	if err != nil {
		return nil, err
	}
	findings := []ops.Finding{{Check: "configuration", OK: true, Detail: c.Config}}
	findings = append(findings, ops.Describe(cfg)...)
	if c.Connect {
		findings = append(findings, ops.Probe(ctx, cfg)...)
	}
	return findings, nil
}

func faultsOf(invalid *config.Error) (findings []ops.Finding) {
	for _, problem := range invalid.Problems {
		detail := fmt.Sprintf("line %d: %s", problem.Line, problem.Message)
		findings = append(findings, ops.Finding{Check: problem.Key, Detail: detail})
	}
	return findings
}
