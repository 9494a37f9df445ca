package topology

import (
	"fmt"
	"strings"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"arrowfeed/internal/config"
	"arrowfeed/internal/jet"
	"arrowfeed/internal/ledger"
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

// CheckPermissions names each of Permissions that the connection lacks. It changes nothing.
func CheckPermissions(conn *nats.Conn, cfg config.Config) error {
	denied, err := jet.Denied(conn, Permissions(cfg)...)
	if denied != nil {
		return fmt.Errorf("the NATS user may not publish to %s; allow that", strings.Join(denied, ", "))
	}
	return err
}
