package test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/nats-io/nats.go/jetstream"

	"arrowfeed/internal/testbed"
)

// readsOf counts the requests for stored messages, of the output stream and its ledger, that an action causes.
func readsOf(t *testing.T, b *testbed.Bed, action func()) int {
	t.Helper()
	conn := b.JS.Conn()
	requests, err := conn.SubscribeSync("$JS.API.STREAM.MSG.GET.*")
	testbed.Must(t, err)
	testbed.Must(t, conn.Flush())
	action()
	testbed.Must(t, conn.Flush())
	count, _, err := requests.Pending()
	testbed.Must(t, err)
	testbed.Must(t, requests.Unsubscribe())
	return count
}

func TestLateGrowthCostsWhatAnEarlyOneDid(t *testing.T) {
	t.Parallel()
	for kind, feeds := range map[string]string{"named": namedFeed, "default": ""} {
		t.Run(kind, func(t *testing.T) {
			b := newBed(t, testbed.Options{Config: feeds})
			b.Worker()
			content := ""
			grow := func(n int) {
				content += fmt.Sprintf(`{"v":%d,"s":{"l":[%[1]d,null]}}`+"\n", n)
				b.Load("a", content)
			}
			grow(0)
			grow(1)
			early := readsOf(t, b, func() { grow(2) })
			for n := 3; n < 20; n++ {
				grow(n)
			}
			expectCheap := func(what string, action func()) {
				const forTheSchema = 4 // how often it is looked up depends on the clock
				if late := readsOf(t, b, action); late == 0 || late > early+forTheSchema {
					t.Errorf("%s took %d reads, and the second growth %d", what, late, early)
				}
			}
			expectCheap("a late growth", func() { grow(20) })
			b.Load("other", `{"more":1,"v":0.5,"s":{"member":true}}`)
			expectCheap("a growth after the feed's", func() { grow(21) })
			content += "\n"
			expectCheap("a growth by no rows", func() { b.Load("a", content) })
			expectCheap("the growth after it", func() { grow(22) })
			expectCheap("a correction", func() { b.Load("a", strings.Replace(content, "[7,", "[8,", 1)) })
			testbed.Contains(t, story(b, "a"), "22 ok 1 continues 21; 23 ok 0 continues 22; 24 ok 1 continues 23; 25 ok 23 replaces 24")
		})
	}
}

func TestLongGrowthMeansWhatTheRowsDo(t *testing.T) {
	t.Parallel()
	purge := func(generation int) func(*testbed.Bed) {
		return func(b *testbed.Bed) {
			stream, err := b.JS.Stream(b.T.Context(), "BATCHES")
			testbed.Must(b.T, err)
			subject := b.Loads()[testbed.Source("a")][generation-1].Subject
			testbed.Must(b.T, stream.Purge(b.T.Context(), jetstream.WithPurgeSubject(subject)))
		}
	}
	for _, tt := range []struct {
		name, config string
		pieces       []string
		beforeLast   func(*testbed.Bed)
		want         string
	}{
		{"text that turns out to be dates", namedFeed, []string{"k,v\na,01/02/2026\n", "b,02/02/2026\n", "c,13/02/2026\n", "d,14/02/2026\n"}, nil, "3 ok 1 continues 2; 4 ok 1 continues 3"},
		{"integers that turn out to be text", namedFeed, []string{"k,v\na,1\n", "b,2\n", "c,007\n", "d,4\n"}, nil, "3 ok 1 continues 2; 4 ok 1 continues 3"},
		{"a last line that was cut", "", []string{"k,v\na,1\n", "b,2", "5\n"}, nil, "3 ok 2 replaces 2"},
		{"a header that came alone", namedFeed, []string{"k,v\n", "a,1\n", "b,2\n", "c,3\n"}, purge(1), "4 ok 1 continues 3"},
		{"first rows that are gone", namedFeed, []string{"k,v\n", "a,1\n", "b,2\n", "c,3\n"}, purge(2), "4 ok 3 replaces 3"},
		{"last rows that are gone", namedFeed, []string{"k,v\na,1\n", "b,2\n", "c,3\n"}, purge(2), "3 ok 3"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			b := newBed(t, testbed.Options{Config: tt.config})
			b.Worker()
			for i := range tt.pieces {
				if i == len(tt.pieces)-1 && tt.beforeLast != nil {
					tt.beforeLast(b)
				}
				b.Load("a", strings.Join(tt.pieces[:i+1], ""))
			}
			testbed.Contains(t, story(b, "a"), tt.want)
		})
	}
}

func TestOtherUnitIsNoGrowthEvenOfAnEmptyColumn(t *testing.T) {
	b := newBed(t, testbed.Options{})
	b.Worker()
	const file = "k,v,w\n-,[kPa],[%s]\n1,1,\n2,2,\n%s"
	b.Load("a", fmt.Sprintf(file, "m", ""))
	b.Load("a", fmt.Sprintf(file, "m", "3,3,\n"))
	b.Load("a", fmt.Sprintf(file, "ft", "3,3,\n4,4,\n"))
	testbed.Equal(t, "loads", story(b, "a"), "1 ok 2; 2 ok 1 continues 1; 3 ok 4 replaces 2")
}
