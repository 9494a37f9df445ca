package parquet

// facts are what is known of all a column's values.
type facts struct {
	blank bool
	// fitsInt64 says that no unsigned value has its highest bit set.
	fitsInt64 bool
}

func fitsInt64(groups []rowGroup, column int) bool {
	for _, group := range groups {
		meta := &group.Columns[column].Meta
		largest := meta.Statistics.Max
		if meta.Statistics.Nulls != meta.NumValues && (len(largest) != 8 || largest[7] >= 0x80) {
			return false
		}
	}
	return true
}

// hasValue goes by the counts of nulls. Where there are none, it reads the column up to its first value.
func (l *leaf) hasValue(groups []rowGroup, column int) (found bool, err error) {
	scout := &leaf{reader: l.reader, descriptor: l.descriptor, chunk: chunk{reader: l.reader}}
	for i := 0; i < len(groups) && !found && err == nil; i++ {
		meta := &groups[i].Columns[column].Meta
		if meta.Statistics.Nulls > 0 {
			found = meta.Statistics.Nulls != meta.NumValues
		} else {
			found, err = scout.findValue(meta, groups[i].NumRows)
		}
	}
	return found, err
}

func (l *leaf) findValue(meta *chunkMeta, rows int64) (found bool, err error) {
	l.values.reset()
	err = l.start(meta, rows)
	l.chunk.source = l.reader.file // its neighbours are not wanted
	for err == nil && !found && l.levelsLeft > 0 {
		err = l.fill(int(min(SampleRows, max(l.rowsLeft, 1))))
		found = l.values.len() > 0
		l.take(l.wholeRows())
		l.dropTaken()
	}
	return found, err
}
