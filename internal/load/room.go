package load

import (
	"context"

	"arrowfeed/internal/parse"
	"arrowfeed/internal/sink"
)

// room is the memory and the threads that an attempt may use.
type room struct{ threads int }

// takeRoom waits until the attempt's file is expected to fit.
func (a *attempt) takeRoom(ctx context.Context, alone bool) (release func(), err error) {
	a.room = &room{}
	a.room.threads, release, err = a.budget.admit(ctx, a.info.Size, alone, a.delivery.Backfill)
	return release, err
}

// fit keeps a parser within the room.
func (r *room) fit(options parse.Options) parse.Options {
	options.Threads = r.threads
	return options
}

func (a *attempt) publishInRoom(ctx context.Context, tail sink.Tail) (sink.Tail, error) {
	return a.publish(ctx, tail)
}
