package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"arrowfeed/internal/config"
	"arrowfeed/internal/ops"
)

type checkCommand struct {
	configFlag
	jsonFlag
	Connect bool `help:"Also try NATS, the streams' settings, permissions and the buckets. Nothing is changed."`
}

func (c checkCommand) Run(ctx context.Context) error {
	cfg, err := config.Load(c.Config)
	var findings []ops.Finding
	switch invalid, ok := errors.AsType[*config.Error](err); {
	case ok && c.JSON:
		for _, problem := range invalid.Problems {
			findings = append(findings, ops.Finding{Check: problem.Key, Detail: fmt.Sprintf("line %d: %s", problem.Line, problem.Message)})
		}
	case err != nil:
		return err
	default:
		findings = append([]ops.Finding{{Check: "configuration", OK: true, Detail: c.Config}}, ops.Describe(cfg)...)
		if c.Connect {
			findings = append(findings, ops.Probe(ctx, cfg)...)
		}
	}
	if err := answer(c.jsonFlag, findings, describeFindings); err != nil {
		return err
	}
	if slices.ContainsFunc(findings, func(f ops.Finding) bool { return !f.OK }) {
		return errors.New("the check found faults")
	}
	return nil
}

func describeFindings(p *page, findings []ops.Finding) {
	for _, finding := range findings {
		verdict, check := "FAULT", finding.Check
		if finding.OK {
			verdict = "ok"
		}
		for line := range strings.SplitSeq(finding.Detail, "\n") {
			p.row(verdict, check, line)
			verdict, check = "", ""
		}
	}
}
