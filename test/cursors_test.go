package test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/nats-io/nats.go/jetstream"

	"arrowfeed/internal/ledger"
	"arrowfeed/internal/testbed"
)

// cursorBed has the feed f, the cursor c, and a folder.
type cursorBed struct {
	*testbed.Bed
	t   *testing.T
	dir string
}

func newCursorBed(t *testing.T) cursorBed {
	b := cursorBed{newBed(t, testbed.Options{Config: "feeds: [{name: f}]"}), t, t.TempDir()}
	b.Worker()
	b.Load("a.csv", "k,v\na,1\n")
	return b
}

func withCursor(flags ...string) []string {
	return append([]string{"--feed", "f", "--cursor", "c", "--format", "ndjson"}, flags...)
}

func (b cursorBed) in(name string) string { return filepath.Join(b.dir, name) }

func (b cursorBed) text(name string) string {
	content, _ := os.ReadFile(b.in(name))
	return string(content)
}

func (b cursorBed) await(name, text string) {
	b.t.Helper()
	testbed.Eventually(b.t, name+" has "+text, func() bool { return strings.Contains(b.text(name), text) })
}

func (b cursorBed) start(flags ...string) *testbed.Process {
	return testbed.Start(b.t, nil, b.Binary, append([]string{"read", "--config", b.File}, withCursor(flags...)...)...)
}

// expectUnread also moves the cursor.
func (b cursorBed) expectUnread(values string, flags ...string) {
	b.t.Helper()
	testbed.Equal(b.t, "unread rows", column(b.t, b.Bed, "v", withCursor(append(flags, "--exec", "cat")...)...), values)
}

func (b cursorBed) expectRefusal(why, command string, args ...string) {
	b.t.Helper()
	printed, said, err := b.Try(command, args...)
	testbed.Contains(b.t, said, why)
	testbed.Equal(b.t, "it failed", err != nil, true)
	testbed.Equal(b.t, "output", printed, "")
}

func (b cursorBed) expire(key string, generation int) {
	stream := must(b.JS.Stream(b.t.Context(), "BATCHES"))
	subject := b.Loads()[testbed.Source(key)][generation-1].Subject
	testbed.Must(b.t, stream.Purge(b.t.Context(), jetstream.WithPurgeSubject(subject)))
}

func TestACursorNeedsAPlaceThatKeepsItsRows(t *testing.T) {
	b := newCursorBed(t)
	old := file(t, []byte("kept"))
	testbed.Must(t, syscall.Mkfifo(b.in("pipe"), 0o600))
	for why, flags := range map[string][][]string{
		"--at-most-once":       {{}, {"-o", "/dev/stdout"}, {"-o", os.DevNull}, {"-o", b.in("pipe")}, {"-o", b.in("new"), "--loads", "-"}},
		"may not have been":    {{"-o", old}, {"-o", b.in("new"), "--loads", old}},
		"would mix":            {{"-o", b.in("new"), "--loads", b.dir + "/./new"}},
		"cannot create":        {{"-o", b.in("new"), "--loads", b.in("no/folder")}},
		"choose one":           {{"--exec", "cat", "-o", b.in("new")}, {"--exec", "cat", "--at-most-once"}},
		"given its rows again": {{"--exec", "false"}, {"--exec", "cat >/dev/null; kill -9 $$"}},
	} {
		for _, flags := range flags {
			b.expectRefusal(why, "read", withCursor(flags...)...)
		}
	}
	testbed.Equal(t, "the file that was there", string(must(os.ReadFile(old))), "kept")
	testbed.Equal(t, "files", len(must(os.ReadDir(b.dir))), 1)

	testbed.Must(t, os.WriteFile(b.in(".partial-"+ledger.Digest("new")+"-of-a-killed-run"), nil, 0o600))
	b.Run("read", withCursor("-o", b.in("new"), "--loads", b.in("loads"))...)
	testbed.Equal(t, "files", len(must(os.ReadDir(b.dir))), 3)
	testbed.Contains(t, b.text("new")+b.text("loads"), `"v":1`, `"generation":1`)
	b.Run("read", withCursor("--exec", "false")...) // with nothing new, it is not run

	b.Load("b.csv", "k,v\nb,2\n")
	b.expectRefusal("no space", "read", withCursor("--at-most-once", "-o", "/dev/full")...)
	b.expectUnread("")
}

func TestACursorHandsOverAWholeSelectionOrNothing(t *testing.T) {
	b := newCursorBed(t)
	b.Load("z.csv", "k,v\nz,2\n")
	b.expectUnread("1 2")
	b.Load("b.csv", "k,v\nb,3\n")
	b.Load("z.csv", "k,v\nz,4\n")
	b.expire("z.csv", 2)
	for _, flags := range [][]string{{"--exec", "cat"}, {"--at-most-once"}, {"-o", b.in("rows")}} {
		b.expectRefusal("no rows were handed over", "read", withCursor(append(flags, "--loads", b.in("loads"))...)...)
		testbed.Equal(t, "what was written", b.text("rows")+b.text("loads"), "")
		testbed.Must(t, os.RemoveAll(b.in("loads")))
	}
	testbed.Equal(t, "files", len(must(os.ReadDir(b.dir))), 0)

	b.expectUnread("3", "--allow-expired", "--loads", b.in("loads"))
	listed := decode[struct {
		Rows     int
		Expired  bool
		Replaces []struct{ Generation int }
	}](t, b.text("loads"))
	testbed.Equal(t, "loads", fmt.Sprint(listed), "[{1 false []} {0 true [{1}]}]")
}

func TestACursorFollows(t *testing.T) {
	b := newCursorBed(t)
	follower := b.start("--follow", "--loads", b.in("loads"), "--exec", fmt.Sprintf("cd %q; cat - loads >>given", b.dir))
	b.await("given", "a.csv")
	b.Load("b.csv", "k,v\nb,2\n")
	b.await("given", "b.csv")
	testbed.Eventually(t, "the cursor has moved", func() bool { return strings.Contains(b.Run("cursors", "--json"), `"loads":0`) })
	follower.Signal(syscall.SIGTERM)
	testbed.Equal(t, "exit code", follower.ExitCode(t), 0)
	testbed.Equal(t, "lines", strings.Count(b.text("given"), "\n"), 4)

	// A file is cut back to its last whole selection.
	b.Load("c.csv", "k,v\nc,3\n")
	follower = b.start("--follow", "-o", b.in("rows"))
	b.await("rows", `"v":3`)
	follower.Signal(syscall.SIGSTOP)
	b.Load("d.csv", "k,v\nd,4\n")
	b.Load("e.csv", "k,v\ne,5\n")
	b.expire("e.csv", 1)
	follower.Signal(syscall.SIGCONT)
	testbed.Equal(t, "exit code", follower.ExitCode(t), 1)
	testbed.Equal(t, "lines", strings.Count(b.text("rows"), "\n"), 1)
	b.expectUnread("4", "--allow-expired")
}

func TestAFrozenReaderLosesItsCursor(t *testing.T) {
	b := newCursorBed(t)
	first := b.start("--exec", fmt.Sprintf("cd %q; cat >given; while [ -e given ]; do sleep 0.1; done", b.dir))
	b.await("given", `"v":1`)
	holder := fmt.Sprint("process ", first.Command.Process.Pid)
	b.expectRefusal(holder, "read", withCursor("--exec", "cat")...)
	b.expectRefusal(holder, "cursors", "--delete", "c")
	testbed.Contains(t, b.Run("cursors"), holder)

	first.Signal(syscall.SIGSTOP)
	b.Run("cursors", "--reset", "c")
	first.Signal(syscall.SIGCONT)
	testbed.Must(t, os.Remove(b.in("given")))
	testbed.Equal(t, "exit code", first.ExitCode(t), 1)
	testbed.Contains(t, first.Output(), "taken over")
	b.expectUnread("1")
}

func TestCursorsAreListedResetAndDeleted(t *testing.T) {
	b := newCursorBed(t)
	expectListed := func(want string, flags ...string) {
		t.Helper()
		var got []string
		for _, c := range decode[[]struct {
			Name, Feed, Holder string
			Lag                *struct{ Loads, Rows int }
		}](t, b.Run("cursors", append(flags, "--json")...))[0] {
			got = append(got, fmt.Sprintf("%s/%s%s %v", c.Name, c.Feed, c.Holder, c.Lag))
		}
		testbed.Equal(t, "cursors", strings.Join(got, ", "), want)
	}
	digest := ledger.Digest("c", "f")
	must(b.JS.Publish(t.Context(), "$KV.BATCHES_LEDGER.cursors."+digest, []byte(`{"format":1,"value":1}`)))
	expectListed(digest + "/ <nil>")
	b.expectUnread("1")
	b.Load("b.csv", "k,v\nb,2\n")
	b.Load("b.csv", "k,v\nb,3\nc,4\n")
	expectListed("c/f &{1 2}")
	expectListed("c/f &{2 3}", "--reset", "c")
	b.expectUnread("1 3 4")
	b.expectRefusal("no such cursor", "cursors", "--reset", "d")
	expectListed("", "--delete", "c", "--feed", "f")
	b.expectUnread("1 3 4")
}

func TestAFollowedArrowStreamIsWrittenBeforeItsCursorMoves(t *testing.T) {
	b := newCursorBed(t)
	b.Load("small.csv", "k,v\na,flushed\n")
	testbed.Start(t, nil, b.Binary, "read", "--config", b.File, "--cursor", "arrows", "--follow", "--format", "arrow", "--output", b.in("rows"))
	b.await("rows", "flushed")
}

func TestAStoppedReaderWaitsForItsCommand(t *testing.T) {
	b := newCursorBed(t)
	b.Load("small.csv", "k,v\na,1\n")
	reader := b.start("--exec", fmt.Sprintf("echo yes >%s; sleep 0.5; true", b.in("begun")))
	b.await("begun", "yes")
	reader.Signal(syscall.SIGTERM)
	testbed.Equal(t, "exit code", reader.ExitCode(t), 0)
	b.expectUnread("")
	_, said, _ := b.Try("read", "--cursor", "")
	testbed.Contains(t, said, "--cursor is empty")
}
