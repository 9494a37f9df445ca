package ops

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"arrowfeed/internal/config"
	"arrowfeed/internal/consumer/sqs"
	"arrowfeed/internal/jet/topology"
	"arrowfeed/internal/object"
	"arrowfeed/internal/retry"
)

// Finding is the result of one check.
type Finding struct {
	Check  string `json:"check"`
	OK     bool   `json:"ok"`
	Detail string `json:"detail"`
}

func finding(check, detail string, fault error) Finding {
	if fault != nil {
		return Finding{check, false, fault.Error()}
	}
	return Finding{check, true, detail}
}

// Describe lists the feeds of a valid configuration, and the feeds that use each parser.
func Describe(cfg config.Config) []Finding {
	var findings []Finding
	users := map[string][]string{}
	for _, feed := range cfg.Feeds {
		users[feed.Parser] = append(users[feed.Parser], feed.Name)
		detail := "takes every key"
		if feed.Match != "" {
			detail = "takes " + feed.Match
		}
		findings = append(findings, finding("feed "+feed.Name, detail, nil))
	}
	for _, name := range slices.Sorted(maps.Keys(cfg.Parsers)) {
		detail := "used by no feed"
		if users[name] != nil {
			detail = "used by " + strings.Join(users[name], ", ")
		}
		findings = append(findings, finding("parser "+name, detail, nil))
	}
	return findings
}

// Probe tries NATS and S3 as a worker would, and changes nothing.
func Probe(ctx context.Context, cfg config.Config) []Finding {
	waiter := &retry.Waiter{Patience: 1} // one more try, then the fault
	findings := probeNATS(ctx, cfg, waiter)
	if cfg.Events.SQS.QueueURL != "" {
		findings = append(findings, probeQueue(ctx, cfg))
	}
	store, err := object.NewStore(ctx, cfg.S3.Store(), waiter, 0)
	if err != nil {
		return append(findings, finding("s3", "", err))
	}
	for _, bucket := range cfg.S3.Buckets {
		detail, err := probeBucket(ctx, cfg, store, bucket)
		findings = append(findings, finding("bucket "+bucket, detail, err))
	}
	return findings
}

func probeNATS(ctx context.Context, cfg config.Config, waiter *retry.Waiter) []Finding {
	client, err := topology.Connect(ctx, cfg.NATS, waiter)
	if err != nil {
		return []Finding{finding("nats", "", err)}
	}
	conn := client.JS.Conn()
	defer conn.Close()
	found, err := topology.Inspect(ctx, client, cfg)
	permissions := "enough for a worker"
	if denied := topology.Permitted(ctx, cfg.NATS, topology.RepairPermissions(cfg)...); denied != nil {
		permissions += ", but not for it to repair a loss: " + denied.Error()
	}
	return []Finding{
		finding("nats", fmt.Sprintf("server %s, max_payload %d", conn.ConnectedServerVersion(), conn.MaxPayload()), nil),
		finding("streams", describeStreams(found), err),
		finding("permissions", permissions, topology.Permitted(ctx, cfg.NATS, topology.Permissions(cfg)...)),
	}
}

func probeQueue(ctx context.Context, cfg config.Config) Finding {
	queue, err := sqs.Open(ctx, cfg)
	if err != nil {
		return finding("sqs", "", err)
	}
	waiting, err := queue.Waiting(ctx)
	return finding("sqs", "about "+waiting+" messages wait; receiving was not tried, as it would hide one", err)
}

func describeStreams(found topology.Findings) string {
	var lines []string
	if found.Missing != nil {
		lines = append(lines, "a worker will create "+strings.Join(found.Missing, ", "))
	}
	for _, risk := range found.Risks {
		lines = append(lines, "warning: "+risk)
	}
	return cmp.Or(strings.Join(lines, "\n"), "all exist and are safe")
}

func probeBucket(ctx context.Context, cfg config.Config, store *object.Store, bucket string) (string, error) {
	for page, err := range store.List(ctx, bucket, "") {
		if err != nil {
			return "", fmt.Errorf("cannot list it: %w", err)
		}
		for _, listed := range page {
			if _, err := cfg.Route(bucket, listed.Key); err == nil && !cfg.Events.Ignores(listed.Key) {
				return fmt.Sprintf("listed, and read %q", listed.Key), probeObject(ctx, store, listed.Ref)
			}
		}
		break
	}
	return "listed; reading was not tried, as no feed takes any of its first keys", nil
}

// probeObject asks twice, because reading by version is a permission of its own.
func probeObject(ctx context.Context, store *object.Store, ref object.Ref) error {
	info, err := store.Stat(ctx, ref)
	if err == nil {
		var body *object.Reader
		if body, err = store.Open(ctx, info.Ref); err == nil {
			return body.Close()
		}
	}
	return fmt.Errorf("cannot read %q: %w", ref.Key, err)
}
