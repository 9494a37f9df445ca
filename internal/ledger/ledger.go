// Package ledger records loads, feed schemas and cursors in a JetStream
// key-value bucket. Every change of a record is a compare-and-set.
//
// The keys are:
//
//	loads.<feed>.<object>.last          the object's latest load
//	loads.<feed>.<object>.<generation>  an earlier one, copied before it gave way
//	contents.<feed>.<object>.<content>  the generation that read a version, for feeds that keep versions
//	schemas.<feed>.last, .<number>      the feed's schema, and its earlier ones
//	cursors.<name>                      how far a reader has come
//	refusals.<feed>.<object>.last       that it had a dead letter without being read
//	identity                            what tells this ledger from any made in its place
//	routings                            the ways in which keys have been given to feeds
//	checkpoint, repairs.<loss>          where audits start, and the repairs that they have queued
//	index.…                             summaries and ways to find keys, all made from the rest
package ledger

import (
	"crypto/sha256"
	"encoding/hex"
	"strings"
	"sync"

	"arrowfeed/internal/jet"
)

// latest ends the key of the newest of a series of records.
const latest = "last"

// Bucket names the ledger of an output stream.
func Bucket(outputStream string) string { return outputStream + "_LEDGER" }

// Stream names the stream behind Bucket.
func Stream(outputStream string) string { return "KV_" + Bucket(outputStream) }

// Ledger is the ledger of one output stream.
type Ledger struct {
	client jet.Client
	stream string
	prefix string

	probe   sync.Once
	indexes bool

	mu      sync.Mutex
	schemas map[string]*History
}

// New returns the ledger of an output stream. It sends nothing.
func New(client jet.Client, outputStream string) *Ledger {
	return &Ledger{client: client, stream: Stream(outputStream), prefix: "$KV." + Bucket(outputStream) + ".", schemas: map[string]*History{}}
}

// Digest turns users' text into one token of a key or a subject.
func Digest(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return hex.EncodeToString(sum[:16])
}
