package ledger

import "context"

// Cursor returns the revision that a reader has come to, or 0.
func (l *Ledger) Cursor(ctx context.Context, name, feed string) (uint64, error) {
	revision, _, err := get[uint64](ctx, l, cursorKey(name, feed))
	return revision, err
}

// MoveCursor moves a cursor forward, never back.
func (l *Ledger) MoveCursor(ctx context.Context, name, feed string, revision uint64) error {
	return raise(ctx, l, cursorKey(name, feed), revision)
}

// cursorKey includes the feed, so that one name used for two feeds skips nothing of either.
func cursorKey(name, feed string) string { return "cursors." + Digest(name, feed) }
