package load

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"hash"
	"io"
	"sync"

	"arrowfeed/internal/ledger"
	"arrowfeed/internal/object"
)

// hasher hashes an object as it is read from its start. A parser may read ahead in another goroutine.
type hasher struct {
	body io.Reader
	size int64

	mu    sync.Mutex
	state hash.Hash
	read  int64
	ended bool
}

func newHasher(body io.Reader, size int64) *hasher {
	return &hasher{body: body, size: size, state: sha256.New()}
}

func (h *hasher) Read(p []byte) (int, error) {
	n, err := h.body.Read(p)
	h.mu.Lock()
	defer h.mu.Unlock()
	h.state.Write(p[:n])
	h.read += int64(n)
	h.ended = errors.Is(err, io.EOF)
	return n, err
}

// sum is "" unless the whole object has been read.
func (h *hasher) sum() string {
	if h == nil {
		return ""
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if !h.ended && h.read != h.size {
		return ""
	}
	return hex.EncodeToString(h.state.Sum(nil))
}

// findHash reads some content only to hash it, and records the hash if the content is that of the last load.
// It asks for another look, unless a refusal settles the event.
func (j *job) findHash(ctx context.Context, s situation, content ledger.Content) error {
	sum, err := j.readHash(ctx, content)
	isHeld := content == contentOf(s.held)
	switch {
	case errors.Is(err, object.ErrChanged) && isHeld:
		return errAgain
	case isUnavailable(err), isRefusal(err) && isHeld:
		s.refusal = err
		if err := j.recall(ctx, &s); err != nil {
			return err
		}
		return j.respond(ctx, s)
	case err != nil && !isRefusal(err) && !isStale(err):
		return err
	}
	j.noteHash(content, sum)
	if sum == "" || !j.isLoadOf(s.last, content) {
		return errAgain
	}
	_, err = j.ledger.Amend(ctx, s.last, func(l *ledger.Load) bool {
		l.Hash = sum
		return true
	})
	return cmp.Or(err, errAgain)
}

func (j *job) noteHash(content ledger.Content, sum string) {
	if j.hashes == nil {
		j.hashes = map[ledger.Content]string{}
	}
	j.hashes[content] = sum
}

func (j *job) readHash(ctx context.Context, content ledger.Content) (string, error) {
	body, err := j.store.Open(ctx, j.refTo(content))
	if err != nil {
		return "", err
	}
	hashed := newHasher(counted{body, j.feed.metrics.Bytes}, body.Size)
	_, err = io.Copy(io.Discard, hashed)
	if err = errors.Join(err, body.Close()); err != nil {
		return "", err
	}
	return hashed.sum(), nil
}
