package iceberg

import (
	"context"
	"math/bits"
)

const (
	// A data file below both is small.
	smallBytes = 2 << 20
	smallRows  = 1 << 17
	// mergeAt small files of one size are merged, so a row is rewritten about once for each eightfold growth.
	mergeAt = 8
)

// merge joins small data files in a snapshot of its own, which readers of changes know to skip.
func (c *change) merge(ctx context.Context) (err error) {
	if c.tidy == *c.base.currentID() {
		return nil
	}
	manifests, err := c.manifests.current(c.base)
	if err != nil {
		return err
	}
	crowd := crowded(manifests)
	if crowd == nil {
		c.tidy = *c.base.currentID()
		return nil
	}
	if c.draft, err = c.newDraft(c.base); err != nil {
		return err
	}
	c.draft.merging = true
	for _, file := range crowd {
		if err := c.draft.move(ctx, file, &loadSet{}); err != nil {
			return err
		}
	}
	if err := c.draft.commit(ctx, c.State()); err != nil {
		return err
	}
	c.draft = nil
	return c.merge(ctx)
}

// crowded returns small files of about one size, if there are enough.
func crowded(manifests []manifest) []dataFile {
	bySize := map[int][]dataFile{}
	for _, m := range manifests {
		for _, file := range m.files {
			if file.size >= smallBytes || file.rows >= smallRows {
				continue
			}
			size := bits.Len64(uint64(file.rows)) / 3
			bySize[size] = append(bySize[size], file)
			if len(bySize[size]) == mergeAt {
				return bySize[size]
			}
		}
	}
	return nil
}
