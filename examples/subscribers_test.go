// Package examples runs the example programs against a real worker.
package examples

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"arrowfeed/internal/testbed"
)

func TestMain(m *testing.M) { testbed.Main(m) }

const feeds = "feeds: [{name: orders, match: 'orders/**'}, {name: other}]"

// needs skips the test, or fails it in CI, unless a command that imports libraries succeeds.
func needs(t *testing.T, cure, dir, program string, args ...string) string {
	t.Helper()
	command := exec.Command(testbed.Program(t, program), args...)
	command.Dir = dir
	if output, err := command.CombinedOutput(); err != nil {
		if os.Getenv("CI") == "" {
			t.Skipf("needs %s", cure)
		}
		t.Fatalf("needs %s: %v\n%s", cure, err, output)
	}
	return command.Path
}

// subscribe starts a subscriber between loads, and expects these rows of its feed, with how each load ended.
func subscribe(t *testing.T, rows [3]string, program string, args ...string) {
	bed := testbed.New(t, testbed.Options{Config: feeds})
	bed.Worker()
	bed.Load("orders/1.csv", "id,item\n9007199254740993,bolt\n2,\n")
	bed.Load("elsewhere.csv", "id,item\n0,unwanted\n")
	subscriber := testbed.Start(t, nil, program, append(args, bed.NATS, "batches.orders.>")...)
	subscriber.AwaitOutput(t, "1.csv ended")
	bed.Load("orders/2.csv", "id,item\n3,Öse\n")
	bed.Load("orders/3.csv", "\x1f\x8b\x08\x00")
	subscriber.AwaitOutput(t, `"reason":`)

	want := []string{
		rows[0], rows[1], `s3://landing/orders/1.csv ended ok {"rows":2,`,
		rows[2], `s3://landing/orders/2.csv ended ok {"rows":1,`,
		`s3://landing/orders/3.csv ended failed {"rows":0,`,
	}
	lines := strings.Split(strings.TrimSpace(subscriber.Output()), "\n")
	testbed.Equal(t, "lines", len(lines), len(want))
	for i, line := range lines {
		testbed.Contains(t, line, want[i])
	}
}

func TestGoSubscriber(t *testing.T) {
	program := filepath.Join(t.TempDir(), "subscriber")
	if output, err := exec.Command("go", "build", "-o", program, "./go").CombinedOutput(); err != nil {
		t.Fatalf("go build: %v\n%s", err, output)
	}
	subscribe(t, [3]string{
		`{"_rescued":null,"id":9007199254740993,"item":"bolt"}`,
		`{"_rescued":null,"id":2,"item":null}`,
		`{"_rescued":null,"id":3,"item":"Öse"}`,
	}, program)
}

func TestJavaScriptSubscriber(t *testing.T) {
	node := needs(t, "npm ci in examples/javascript", "javascript", "node", "--eval", `require.resolve("apache-arrow")`)
	subscribe(t, [3]string{
		`{"id":"9007199254740993","item":"bolt","_rescued":null}`,
		`{"id":"2","item":null,"_rescued":null}`,
		`{"id":"3","item":"Öse","_rescued":null}`,
	}, node, "javascript/subscriber.mjs")
}
