package records

// A footer lies within this many bytes and lines of the end.
const (
	FooterBytes = 8 << 10
	FooterLines = 100
)

// LineKind is what one of a file's last lines looks like.
type LineKind uint8

// A footer starts at a gap, or a Closing or Total line, and no Data comes after that.
const (
	Data     LineKind = iota
	Gap               // it has no values
	Closing           // a total or a note
	Total             // a row or a total, as its numbers will tell
	Doubtful          // a damaged row, unless a footer has begun
)

// FooterSearch is shown a file's lines from the last upwards, until one is Data.
type FooterSearch struct{ hasText bool }

// Reaches reports whether the footer takes in a line, and so all those below it.
func (f *FooterSearch) Reaches(kind LineKind, blank bool) bool {
	f.hasText = f.hasText || !blank
	return kind == Closing || kind == Total || kind == Gap && f.hasText
}

// footerLength counts the records of the footer, among the last of a file.
func (t *Table) footerLength(last []*Record) (length int) {
	if t.Footer == nil {
		return 0
	}
	var search FooterSearch
	size := 0
	for count := 1; count <= min(len(last), FooterLines); count++ {
		record := last[len(last)-count]
		size += record.Size()
		if size >= FooterBytes || record.Line < t.Line {
			break
		}
		kind := t.Footer(record.Strings())
		if kind == Data {
			break
		}
		if search.Reaches(kind, record.Len() == 0) {
			length = count
		}
	}
	return length
}
