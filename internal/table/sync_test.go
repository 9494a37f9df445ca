package table

import (
	"context"
	"errors"
	"testing"

	"arrowfeed/feed"
	"arrowfeed/feed/wire"
	"arrowfeed/internal/ledger"
	"arrowfeed/internal/schema"
	"arrowfeed/internal/testbed"
	"arrowfeed/internal/testbed/past"
)

// drain is a table that stores nothing, and lets something happen between a selection and its rows.
type drain struct {
	Change
	meanwhile func()
	commits   int
}

func (d *drain) Begin(context.Context) (Change, error)      { return d, nil }
func (*drain) Close()                                       {}
func (*drain) State() State                                 { return State{} }
func (*drain) Reshape(context.Context, schema.Schema) error { return nil }
func (*drain) Rollback()                                    {}

func (d *drain) Append(_ context.Context, batches Batches) error {
	d.meanwhile()
	for _, err := range batches {
		if err != nil {
			return err
		}
	}
	return nil
}

func (d *drain) Commit(context.Context, State) error {
	d.commits++
	return nil
}

func TestALoadThatIsErasedMeanwhileStopsNothing(t *testing.T) {
	p := past.New(t)
	object := ledger.Object{Feed: "plain", Bucket: past.Bucket, Key: "a"}
	p.Load(object, wire.EndOK, "", wire.Report{Rows: 1}) // the stream has none of its messages
	reader, err := feed.NewReader(t.Context(), p.Client.JS.Conn(), p.Config.Output.Stream)
	testbed.Must(t, err)
	target := &drain{meanwhile: func() {}}
	s := Sync{Feed: "plain", Target: target, Reader: reader, History: p.Ledger.History("plain")}
	if _, err := s.CatchUp(t.Context()); !errors.Is(err, errExpired) {
		t.Fatalf("a load that stays missing gave %v", err)
	}
	target.meanwhile = func() { p.Load(object, wire.EndOK, "", wire.Report{}) }
	_, err = s.CatchUp(t.Context())
	testbed.Must(t, err)
	testbed.Equal(t, "commits", target.commits, 1)
}
