package test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/nats-io/nats.go/jetstream"

	"arrowfeed/internal/testbed"
)

const (
	retracting = "feeds: [{name: plain, match: 'plain/*'}, {name: f, on_delete: retract}]"
	secret     = "Zebedee"
)

func announceDeletion(b *testbed.Bed, key string) {
	b.Publish(fmt.Sprintf(`{"bucket":%q,"key":%q,"deleted":true}`, testbed.Bucket, key))
}

func deleteObject(b *testbed.Bed, key string) {
	b.S3.Delete(key)
	announceDeletion(b, key)
	b.Settle()
}

func TestRetractWithdrawsWhatS3NoLongerHas(t *testing.T) {
	b := newBed(t, testbed.Options{Config: retracting, EventsKeys: "retry_for: 200ms"})
	b.Worker()
	b.Load("plain/a.csv", "k,v\na,1\n")
	b.Load("a.csv", "k,v\na,1\n")
	b.Load("a.csv", "k,v\na,1\nb,2\n")
	announceDeletion(b, "a.csv")
	b.Settle()
	testbed.Equal(t, "rows after a late event", column(t, b, "v", "--feed", "f"), "1 2")

	for _, fault := range []testbed.Fault{{Status: http.StatusForbidden, Code: "AccessDenied"}, {Status: http.StatusNotFound, Code: "NoSuchBucket"}} {
		b.S3.Misbehave(func(testbed.Request) testbed.Fault { return fault })
		announceDeletion(b, "a.csv")
		b.Settle()
		testbed.Equal(t, "rows after "+fault.Code, column(t, b, "v", "--feed", "f"), "1 2")
	}
	b.S3.Misbehave(nil)
	testbed.Equal(t, "dead letters", len(b.Letters()), 2)

	deleteObject(b, "a.csv")
	deleteObject(b, "plain/a.csv")
	testbed.Equal(t, "rows of both feeds", column(t, b, "_source", "--with-source"), `"s3://landing/plain/a.csv"`)
	testbed.Contains(t, b.Run("status", "--failed"), "No dead letters")
	b.Load("a.csv", "k,v\na,1\nb,2\n")
	testbed.Equal(t, "rows that came back", column(t, b, "v", "--feed", "f"), "1 2")
}

func TestRetractFollowsMinIOsOwnDeletions(t *testing.T) {
	m := newMinIO(t, retracting)
	m.Worker()
	m.put("a.csv", []byte("k,v\na,1\n"))
	m.Settle()
	testbed.Equal(t, "rows", column(t, m.Bed, "v"), "1")
	_, err := m.client.DeleteObject(t.Context(), &s3.DeleteObjectInput{Bucket: new(testbed.Bucket), Key: new("a.csv")})
	testbed.Must(t, err)
	testbed.Eventually(t, "the rows are withdrawn", func() bool { return column(t, m.Bed, "v") == "" })
}

// quoting names the streams that hold some text.
func quoting(b *testbed.Bed, text string) (streams []string) {
	for _, name := range []string{"BATCHES", "KV_BATCHES_LEDGER", "DEAD"} {
		found := false
		b.Each(name, func(m *jetstream.RawStreamMsg) {
			found = found || strings.Contains(fmt.Sprint(m.Header, string(m.Data)), text)
		})
		if found {
			streams = append(streams, name)
		}
	}
	return streams
}

func TestForgetLeavesNoTextAndNothingBringsItBack(t *testing.T) {
	b := newBed(t, testbed.Options{Config: "feeds: [{name: f}]"})
	w := b.Worker()
	b.Load("gone.csv", "k,v\nz,kept\n")
	b.Load("gone/a.csv", "# for "+secret+"\nk,v\na,"+secret+"\n")
	b.Load("gone/a.csv", "# for "+secret+"\nk,v\na,"+secret+"\nb,2\n")
	b.Load("gone/b.json", `[{"k": "`+secret+`" oops}]`)
	testbed.Contains(t, b.Run("forget", "gone/**"), "gone/a.csv", "gone/b.json", "2 would be erased")
	testbed.Equal(t, "streams that quote it before", len(quoting(b, secret)), 3)

	w.Kill()
	for range 2 {
		testbed.Contains(t, b.Run("forget", "s3://landing/gone/**", "--yes"), "2 erased")
	}
	testbed.Equal(t, "streams that quote it", quoting(b, secret), nil)
	testbed.Contains(t, b.Run("status", "--json"), `"rows":1,`, `"dead_letters":0`)
	testbed.Contains(t, b.Run("status", "s3://landing/gone/a.csv"), "forgotten")

	for _, feeds := range []string{"feeds: [{name: f}]", "feeds: [{name: other, match: 'gone/*'}, {name: f}]"} {
		b.Configure(feeds)
		w = b.Worker()
		b.Announce("gone/a.csv")
		b.Run("backfill", "s3://landing/")
		b.Run("replay", "--force", "gone/a.csv")
		b.Run("verify")
		b.Settle()
		w.Kill()
		testbed.Equal(t, "streams that quote it under "+feeds, quoting(b, secret), nil)
	}
	b.Configure("feeds: [{name: f}]")
	b.Worker()
	b.Load("gone/a.csv", "other,names\nnew,content\n")
	b.Load("gone/a.csv", "# for "+secret+"\nk,v\na,"+secret+"\n")
	testbed.Equal(t, "dead letters", b.Letters(), nil)
	testbed.Equal(t, "rows", column(t, b, "_source", "--with-source"), `"s3://landing/gone.csv" "s3://landing/gone/a.csv"`)
}

func TestForgetEndsARunningLoad(t *testing.T) {
	b := newBed(t, testbed.Options{MaxPayload: smallPayload})
	b.Worker()
	release := holdMidway(b)
	b.Upload("a.csv", big())
	awaitMessages(t, b, 2)
	b.Run("forget", "s3://landing/a.csv", "--yes")
	release()
	b.Settle()
	testbed.Equal(t, "streams that quote it", quoting(b, "quoted"), nil)
	testbed.Equal(t, "rows", column(t, b, "n"), "")
}

func TestForgetTakesEveryKeptVersion(t *testing.T) {
	b, store := versionedBed(t, testbed.Options{Config: keeping})
	b.Worker()
	add := func(version int, value string) {
		store.Add("a.csv", []byte("k,v\na,"+value+"\n"))
		b.Publish(eventFor("version", fmt.Sprint(version)))
		b.Settle()
	}
	add(1, secret)
	add(2, secret+"2")
	b.Run("forget", "a.csv", "--yes")
	add(3, "new")
	b.Publish(eventFor("version", "1"))
	b.Run("replay", "--force", "a.csv")
	b.Settle()
	testbed.Equal(t, "rows", column(t, b, "v"), `"new"`)
	testbed.Equal(t, "streams that quote it", quoting(b, secret), nil)
}
