// Package wire defines version 1 of the messages on the output stream.
package wire

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"strconv"

	"github.com/nats-io/nats.go"
)

// Names of the headers.
const (
	HeaderContentType = "Content-Type"
	HeaderVersion     = "Arrowfeed-Version"
	HeaderSource      = "Arrowfeed-Source"
	HeaderFirstRow    = "Arrowfeed-First-Row"
	HeaderRows        = "Arrowfeed-Rows"
	HeaderSchema      = "Arrowfeed-Schema"
	HeaderEnd         = "Arrowfeed-End"
	HeaderReport      = "Arrowfeed-Report"
	HeaderGeneration  = "Arrowfeed-Generation"
	HeaderReplaces    = "Arrowfeed-Replaces"
	HeaderContinues   = "Arrowfeed-Continues"
	HeaderAttempt     = "Arrowfeed-Attempt"
)

// Fixed values of headers.
const (
	ContentType = "application/vnd.apache.arrow.stream"
	Version     = "1"
	EndOK       = "ok"
	EndFailed   = "failed"
)

// Superseded is the reason of a load that was ended to make way for the next generation.
const Superseded = "superseded"

// Subject is where all messages of a load go.
func Subject(prefix, feed, load string) string { return prefix + "." + feed + "." + load }

// Source names an object. It is plain ASCII whatever the key holds.
func Source(bucket, key string) string {
	return (&url.URL{Scheme: "s3", Host: bucket, Path: "/" + key}).String()
}

// Load is what every message of a load has in common.
type Load struct {
	Source              string
	Generation          int
	Replaces, Continues string // load ids
}

// Envelope is the headers of one message.
type Envelope struct {
	Load
	Attempt        string
	FirstRow, Rows int64
	Schema         string
	End            string // EndOK or EndFailed on the last message
	Report         Report // with End
}

// Header encodes the envelope.
func (e Envelope) Header() nats.Header {
	header := nats.Header{
		HeaderContentType: {ContentType},
		HeaderVersion:     {Version},
		HeaderSource:      {e.Source},
		HeaderGeneration:  {strconv.Itoa(e.Generation)},
		HeaderAttempt:     {e.Attempt},
		HeaderFirstRow:    {strconv.FormatInt(e.FirstRow, 10)},
		HeaderRows:        {strconv.FormatInt(e.Rows, 10)},
		HeaderSchema:      {e.Schema},
	}
	if e.Replaces != "" {
		header.Set(HeaderReplaces, e.Replaces)
	}
	if e.Continues != "" {
		header.Set(HeaderContinues, e.Continues)
	}
	if e.End != "" {
		header.Set(HeaderEnd, e.End)
		header.Set(HeaderReport, e.Report.encode())
	}
	return header
}

// ParseEnvelope decodes the headers of a stored message.
func ParseEnvelope(header nats.Header) (Envelope, error) {
	if version := header.Get(HeaderVersion); version != Version {
		return Envelope{}, fmt.Errorf("the message has wire format version %q, and this build reads version %s; upgrade it", version, Version)
	}
	e := Envelope{
		Load:    Load{Source: header.Get(HeaderSource), Replaces: header.Get(HeaderReplaces), Continues: header.Get(HeaderContinues)},
		Attempt: header.Get(HeaderAttempt),
		Schema:  header.Get(HeaderSchema),
		End:     header.Get(HeaderEnd),
	}
	var errs [4]error
	e.Generation, errs[0] = strconv.Atoi(header.Get(HeaderGeneration))
	e.FirstRow, errs[1] = strconv.ParseInt(header.Get(HeaderFirstRow), 10, 64)
	e.Rows, errs[2] = strconv.ParseInt(header.Get(HeaderRows), 10, 64)
	if e.End != "" {
		errs[3] = json.Unmarshal([]byte(header.Get(HeaderReport)), &e.Report)
	}
	if err := errors.Join(errs[:]...); err != nil {
		return Envelope{}, fmt.Errorf("the message's headers were not written by arrowfeed: %w", err)
	}
	return e, nil
}
