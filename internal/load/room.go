package load

import (
	"context"
	"errors"
	"runtime"

	"arrowfeed/internal/jet"
	"arrowfeed/internal/parse"
	"arrowfeed/internal/sink"
)

// What a load is expected to need: the parser's sample and batches, and two messages.
const (
	leastCost  = 256 << 10
	threadCost = 10 << 20
	// growth allows for compression, and for indexes and columns beside the text.
	growth = 32
	// threadedSize is the size of object from which parsing on several cores pays.
	threadedSize = 8 << 20
	mostThreads  = 4
	// smallSize is the size of object that is soon done with.
	smallSize = 1 << 20
	// compressorCost is what a load adds if its messages are compressed.
	compressorCost = 4 << 20
)

// demand is what a load asks for to begin with.
type demand struct {
	threads int
	// bytes includes fixed, which the parser does not ask for.
	bytes, fixed int64
	small        bool
	// only says that its feed has no other load.
	only bool
}

// demandOf is that of an object that is one of so many loads on so many cores.
func demandOf(size int64, loads, cores int) demand {
	d := demand{threads: 1, fixed: leastCost, small: size <= smallSize}
	if size >= threadedSize {
		d.threads = min(max(cores/loads, 1), mostThreads)
	}
	d.bytes = min(leastCost+growth*min(max(size, 0), threadCost), threadCost*int64(d.threads))
	return d
}

// room is the memory and the threads that an attempt may use.
type room struct {
	*grant
	fixed          int64
	largestMessage int
}

// takeRoom waits until the attempt's file is expected to fit. A load that must run alone takes all the room there is.
func (a *attempt) takeRoom(ctx context.Context, alone bool) (release func(), err error) {
	loads, only, leave := a.budget.enter(a.feed.Name)
	d := demandOf(a.info.Size, loads, runtime.GOMAXPROCS(0))
	d.only = only
	if compression := a.cfg.Output.Compression; compression == "lz4" || compression == "zstd" {
		d.bytes += compressorCost
		d.fixed += compressorCost
	}
	if alone {
		d.bytes, d.small = a.budget.most, false
	}
	r := &room{fixed: d.fixed, largestMessage: int(a.stored.Client.JS.Conn().MaxPayload())}
	if r.grant, err = a.budget.reserve(ctx, d, a.delivery.Backfill); err != nil {
		leave()
		return nil, err
	}
	a.room = r
	return func() { r.end(); leave() }, nil
}

// fit keeps a parser within the room.
func (r *room) fit(options parse.Options) parse.Options {
	options.Threads = r.threads
	options.Memory = r.grant
	options.Copies = r.copies
	return options
}

// copies is what publishing takes: two messages, and for a long row the connection's copy.
func (r *room) copies(batch parse.BatchSize) int {
	const usualMessage = 1 << 20
	return max(2*min(batch.Bytes, usualMessage), 3*min(batch.LongestRow, r.largestMessage))
}

// publishInRoom publishes a load. One that has to give its memory back waits for more, and goes on from its last message.
func (a *attempt) publishInRoom(ctx context.Context, tail sink.Tail) (sink.Tail, error) {
	for {
		end, err := a.publish(ctx, tail)
		if !errors.Is(err, errNoRoom) || errors.Is(err, jet.ErrConflict) {
			return end, err
		}
		a.close()
		d := demand{threads: 1, fixed: a.room.fixed, bytes: a.room.end()}
		a.log.Debug("waiting for more memory", "source", a.object.Source(), "bytes", d.bytes)
		larger, err := a.budget.reserve(ctx, d, a.delivery.Backfill)
		if err != nil {
			return sink.Tail{}, err
		}
		a.room.grant = larger
		if tail, err = a.ownTail(ctx, tail); err != nil {
			return sink.Tail{}, err
		}
	}
}

// ownTail is the load's last message, unless another attempt has stored one since an earlier tail.
func (a *attempt) ownTail(ctx context.Context, earlier sink.Tail) (sink.Tail, error) {
	tail, err := a.output.Tail(ctx, a.load.Subject)
	if err == nil && tail.Sequence != earlier.Sequence && tail.Attempt != a.id {
		err = jet.ErrConflict
	}
	return tail, err
}
