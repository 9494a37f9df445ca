package ledger

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/nats-io/nats.go"

	"arrowfeed/internal/base/seq"
	"arrowfeed/internal/jet"
)

// The index is the keys under "index.". Each can be worked out again from the loads and the dead letters,
// and says how far it reaches, so a reader takes the rest from those. Loading a file never waits for it.

// mayIndex reports whether this connection may write the index. If not, nothing of it is stored.
func (l *Ledger) mayIndex() bool {
	l.probe.Do(func() {
		denied, err := jet.Denied(l.client.JS.Conn(), l.prefix+"index.>")
		l.indexes = err == nil && denied == nil
	})
	return l.indexes
}

// offer stores a part of the index, unless someone else has meanwhile, or it has no room.
func offer[T any](ctx context.Context, l *Ledger, key string, value T, revision uint64) error {
	_, err := put(ctx, l, key, value, revision)
	if errors.Is(err, jet.ErrConflict) || errors.Is(err, jet.ErrTooLarge) {
		return nil
	}
	return err
}

// mark stores keys that say all by their names.
func (l *Ledger) mark(ctx context.Context, keys []string) error {
	return seq.Each(ctx, keys, func(ctx context.Context, _ int, key string) error {
		_, err := l.client.Publish(ctx, l.stream, nats.NewMsg(l.prefix+key))
		return err
	})
}

const (
	lettersKey = "index.letters"
	purgedKey  = "index.purged"
)

// Letters is what is known of the dead letters up to one of them.
type Letters struct {
	// Sequence and Time are those of that letter.
	Sequence uint64    `json:"sequence"`
	Time     time.Time `json:"time"`
	// Open has the letters that had not been put right.
	Open Sequences `json:"open"`

	revision uint64
}

// Sequences is a set of sequence numbers, as the first and last of each run of them.
type Sequences [][2]uint64

// With adds a number that is higher than the others.
func (s Sequences) With(number uint64) Sequences {
	if last := len(s) - 1; last >= 0 && s[last][1]+1 == number {
		s[last][1] = number
		return s
	}
	return append(s, [2]uint64{number, number})
}

// All lists the numbers in order.
func (s Sequences) All() (numbers []uint64) {
	for _, run := range s {
		for number := run[0]; number <= run[1]; number++ {
			numbers = append(numbers, number)
		}
	}
	return numbers
}

// Letters returns what was last stored by StoreLetters.
func (l *Ledger) Letters(ctx context.Context) (Letters, error) {
	letters, revision, err := get[Letters](ctx, l, lettersKey)
	letters.revision = revision
	return letters, err
}

// StoreLetters puts newer knowledge in the place of what Letters returned. MarkLetters must have had its letters.
func (l *Ledger) StoreLetters(ctx context.Context, old, next Letters) error {
	if next.Sequence == old.Sequence && slices.Equal(next.Open, old.Open) || !l.mayIndex() {
		return nil
	}
	return offer(ctx, l, lettersKey, next, old.revision)
}

func lettersAbout(source string) string { return "index.letter." + Digest(source) + "." }

// MarkLetters lets LettersAbout find some dead letters, which are given as their sources by sequence number.
func (l *Ledger) MarkLetters(ctx context.Context, sources map[uint64]string) error {
	if !l.mayIndex() {
		return nil
	}
	var keys []string
	for sequence, source := range sources {
		keys = append(keys, lettersAbout(source)+strconv.FormatUint(sequence, 10))
	}
	return l.mark(ctx, keys)
}

// LettersAbout returns the sequence numbers that marked dead letters about a source have had, in order.
func (l *Ledger) LettersAbout(ctx context.Context, source string) (sequences []uint64, err error) {
	prefix := l.prefix + lettersAbout(source)
	subjects, err := l.client.Subjects(ctx, l.stream, prefix+"*")
	for _, subject := range subjects {
		if sequence, err := strconv.ParseUint(strings.TrimPrefix(subject, prefix), 10, 64); err == nil {
			sequences = append(sequences, sequence)
		}
	}
	slices.Sort(sequences)
	return sequences, err
}

// Purged returns the revision up to which no record calls for a purge.
func (l *Ledger) Purged(ctx context.Context) (uint64, error) {
	revision, _, err := get[uint64](ctx, l, purgedKey)
	return revision, err
}

// MovePurged moves what Purged returns forward, never back.
func (l *Ledger) MovePurged(ctx context.Context, revision uint64) error {
	return raise(ctx, l, purgedKey, revision)
}
