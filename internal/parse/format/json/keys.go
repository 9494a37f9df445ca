package json

import "arrowfeed/internal/parse/cells"

// RecordKeys names a block's columns, but for the one that holds a wrapper's keys.
func RecordKeys(block *cells.Block) (keys []string) {
	for _, member := range block.Columns {
		if member.Name != wrapperColumn {
			keys = append(keys, member.Name)
		}
	}
	return keys
}

// HasList reports whether the records are in a list: one at the top, or one that a path has led to.
func (s *Source) HasList() bool {
	if s.lone != nil && s.path != nil {
		return s.lone.openers[pathKey(s.path)] == '[' // an error may have null there
	}
	return s.unwrap || s.found
}
