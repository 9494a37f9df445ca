package test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/nats-io/nats-server/v2/server"

	"arrowfeed/internal/testbed"
)

func TestWorkerKeepsToTheLimitsOfItsServerAndAccount(t *testing.T) {
	options := &server.Options{}
	testbed.Must(t, options.ProcessConfigString(`
		jetstream { limits { duplicate_window: "1m", max_request_batch: 3 } }
		accounts { A { jetstream { max_bytes_required: true }, users: [{user: a, password: a}] } }
		no_auth_user: a`))
	b := newBed(t, testbed.Options{NATS: testbed.Embedded(t, options)})
	want := map[string]int{}
	w := b.Worker()
	for n := range 20 {
		key := fmt.Sprint(n, ".csv")
		want[key] = 2
		b.Upload(key, testbed.Table(0, 2, 0))
	}
	b.ExpectOnce(want)
	testbed.Equal(t, "rows read", strings.Count(b.Run("read", "--format", "ndjson"), "\n"), 40)
	testbed.Contains(t, w.Output(), "the account requires a size")
	testbed.Eventually(t, "settled events give their room back", func() bool { return b.Stream("FILES").State.Msgs == 0 })
}
