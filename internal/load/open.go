package load

import (
	"context"
	"io"

	"github.com/prometheus/client_golang/prometheus"

	"arrowfeed/internal/object"
	"arrowfeed/internal/parse"
)

func (a *attempt) open(ctx context.Context) (err error) {
	if a.body == nil {
		if a.body, err = a.store.Open(ctx, a.toOpen()); err != nil {
			return err
		}
	}
	body := &counted{a.body, a.feed.metrics.Bytes}
	var stream io.Reader = body
	if a.keepsVersions {
		a.hashed = newHasher(body, a.body.Size)
		stream = a.hashed
	}
	parser, err := parse.Open(stream, a.room.fit(parse.Options{
		Settings: a.feed.Settings, Feed: a.memory.Memory(), Key: a.object.Key, BatchBytes: a.output.BatchBytes(),
		At: io.NewSectionReader(body, 0, a.body.Size),
	}))
	if err == nil {
		a.rows = &rows{parser: parser}
		a.outline = parser.Outline()
	}
	return err
}

// toOpen names a version only where the feed keeps each. Elsewhere the request
// must fail if the key has changed since it was looked at: the event for that
// change may have been settled before this load was claimed.
func (a *attempt) toOpen() object.Ref {
	ref := a.info.Ref
	if !a.keepsVersions {
		ref.Version = ""
	}
	return ref
}

type counted struct {
	body  *object.Reader
	bytes prometheus.Counter
}

func (c counted) Read(p []byte) (int, error) {
	n, err := c.body.Read(p)
	c.bytes.Add(float64(n))
	return n, err
}

func (c counted) ReadAt(p []byte, offset int64) (int, error) {
	n, err := c.body.ReadAt(p, offset)
	c.bytes.Add(float64(n))
	return n, err
}
