package topology

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/nats-io/nats.go/jetstream"

	"arrowfeed/internal/config"
	"arrowfeed/internal/jet"
	"arrowfeed/internal/ledger"
	"arrowfeed/internal/retry"
)

// Permissions lists the subjects that a worker must be allowed to publish to once its streams and consumers exist.
// Purging is left out, because that request cannot be tried without doing it.
func Permissions(cfg config.Config) []string {
	const api = jetstream.DefaultAPIPrefix
	output := cfg.Output.Stream
	records := ledger.Stream(output)
	subjects := []string{
		cfg.Output.Prefix + ".>", cfg.DeadLetters.Prefix + ".>", "$KV." + ledger.Bucket(output) + ".>",
		api + "STREAM.INFO." + cfg.DeadLetters.Stream,
	}
	for _, stream := range []string{cfg.Events.Stream, cfg.Events.BackfillStream()} {
		consumer := stream + "." + cfg.Events.Consumer
		subjects = append(subjects, api+"STREAM.INFO."+stream, api+"CONSUMER.INFO."+consumer, api+"CONSUMER.MSG.NEXT."+consumer, "$JS.ACK."+consumer+".>")
	}
	if cfg.Events.SQS.QueueURL != "" {
		subjects = append(subjects, cfg.Events.SQSSubject())
	}
	scanned := []string{output}
	if cfg.Output.KeepReplaced > 0 {
		scanned = append(scanned, records)
	}
	for _, stream := range []string{output, records} {
		subjects = append(subjects, api+"STREAM.INFO."+stream, api+"STREAM.MSG.GET."+stream)
	}
	for _, stream := range scanned {
		subjects = append(subjects, api+"CONSUMER.CREATE."+stream+".>", api+"CONSUMER.MSG.NEXT."+stream+".*", api+"CONSUMER.DELETE."+stream+".*")
	}
	return subjects
}

// RepairPermissions lists what a worker needs as well to queue repairs.
func RepairPermissions(cfg config.Config) []string {
	return []string{cfg.Events.BackfillPrefix() + ".>", jetstream.DefaultAPIPrefix + "STREAM.MSG.GET." + cfg.Events.BackfillStream()}
}

// ErrDenied means that the NATS user lacks a permission.
var ErrDenied = errors.New("the NATS user may not publish")

// Permitted returns ErrDenied with each of the subjects that may not be published to. It changes nothing.
// It has a connection of its own, so that the refusals are not logged as errors of the worker's.
func Permitted(ctx context.Context, cfg config.NATS, subjects ...string) error {
	client, err := Connect(ctx, cfg, retry.Brief())
	if err != nil {
		return err
	}
	defer client.JS.Conn().Close()
	denied, err := jet.Denied(client.JS.Conn(), subjects...)
	if denied != nil {
		return fmt.Errorf("%w to %s; allow that", ErrDenied, strings.Join(denied, ", "))
	}
	return err
}
