package ledger

import (
	"context"
	"crypto/rand"
)

const identityKey = "identity"

// Identity tells this ledger from any that is made in its place. It is "" until a worker has called Identify.
func (l *Ledger) Identity(ctx context.Context) (string, error) {
	identity, _, err := get[string](ctx, l, identityKey)
	return identity, err
}

// Identify gives the ledger an identity, unless it has one.
func (l *Ledger) Identify(ctx context.Context) error {
	return archive(ctx, l, identityKey, rand.Text())
}
