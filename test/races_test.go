package test

import (
	"net/http"
	"sync"
	"testing"
	"time"

	"arrowfeed/internal/testbed"
)

func TestVersionedKeyEndsOnContentThatReturnsDuringAClaim(t *testing.T) {
	b, store := versionedBed(t, testbed.Options{Config: "feeds: [{name: f}]"})
	worker := b.Worker()
	original := []byte("k,v\na,1\n")
	store.Add("a.csv", original)
	b.Announce("a.csv")
	b.Settle()

	asked, answer := make(chan struct{}), make(chan struct{})
	delay := sync.OnceFunc(func() {
		close(asked)
		<-answer
	})
	store.Misbehave(func(r testbed.Request) testbed.Fault {
		if r.Method == http.MethodHead && r.Key == "a.csv@2" {
			delay()
		}
		return testbed.Fault{}
	})
	store.Add("a.csv", []byte("k,v\na,2\n"))
	b.Announce("a.csv")
	<-asked
	store.Add("a.csv", original)
	b.Announce("a.csv")
	testbed.Eventually(t, "the later event is settled", func() bool { return events(worker, "duplicate") == 1 })
	close(answer)
	b.Settle()
	testbed.Equal(t, "rows", column(t, b, "v"), "1")
}

func TestOverwriteThatIsRefusedDuringAClaimIsADeadLetter(t *testing.T) {
	b := newBed(t, testbed.Options{EventsKeys: "retry_for: 2s"})
	b.Worker()
	asked, answer := make(chan struct{}), make(chan struct{})
	b.S3.Misbehave(func(r testbed.Request) testbed.Fault {
		if len(b.S3.Requests("", "a.csv")) > 1 {
			return testbed.Fault{Status: http.StatusForbidden, Code: "AccessDenied"}
		}
		close(asked)
		<-answer
		return testbed.Fault{}
	})
	b.Upload("a.csv", []byte("k,v\na,1\n"))
	<-asked
	b.Publish(eventFor("etag", "of the overwrite"))
	close(answer)
	b.Settle()
	testbed.Contains(t, b.Run("status", "--failed"), "access is denied")
}

func TestDuplicateEventsLeaveASlowLoadAlone(t *testing.T) {
	b := newBed(t, testbed.Options{AckWait: time.Second})
	worker := b.Worker()
	hold := make(chan struct{})
	b.S3.Misbehave(func(testbed.Request) testbed.Fault { return testbed.Fault{After: 32 << 10, Hold: hold} })
	b.Upload("a.csv", testbed.Table(0, 5000, 0))
	for range 8 {
		b.Announce("a.csv")
	}
	testbed.Eventually(t, "the events have waited for several times ack_wait", func() bool {
		return events(worker, "deferred") > 8*8 || len(b.Letters()) > 0
	})
	close(hold)
	b.ExpectOnce(map[string]int{"a.csv": 5000})
	testbed.Equal(t, "dead letters", len(b.Letters()), 0)
}

func TestQueuedReplayHoldsThroughGrowth(t *testing.T) {
	b := newBed(t, testbed.Options{Config: "feeds: [{name: f}]"})
	b.Worker()
	b.Load("a.csv", "k,v\na,1\n")
	b.Load("a.csv", "k,v\na,1\nb,2\n")
	b.Load("a.csv", "k,v\na,1\nb,2\nc,3\n")
	replay := func() {
		_, err := b.JS.Publish(t.Context(), b.Stream("FILES_BACKFILL").Config.Subjects[0], []byte(`{"bucket":"landing","key":"a.csv","replay":{"after":1}}`))
		testbed.Must(t, err)
		b.Settle()
	}
	replay()
	b.Load("a.csv", "k,v\na,1\nb,2\nc,3\nd,4\n")
	replay()
	testbed.Equal(t, "loads", story(b, "a.csv"), "1 ok 1; 2 ok 1 continues 1; 3 ok 1 continues 2; 4 ok 3 replaces 3; 5 ok 1 continues 4")
}
