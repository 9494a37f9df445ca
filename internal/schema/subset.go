package schema

// Width counts the columns and all their members.
func (s Schema) Width() int {
	width := len(s)
	for i := range s {
		width += s[i].Fields.Width()
	}
	return width
}

// Among returns the columns, and members of them, that any of some files has. A nested column keeps at least one member.
func (s Schema) Among(files ...Schema) (kept Schema) {
	members := map[int][]Schema{}
	for _, file := range files {
		for n, i := range s.Match(file.Names()) {
			members[i] = append(members[i], file[n].Fields)
		}
	}
	for i := range s {
		inFiles, found := members[i]
		if !found {
			continue
		}
		column := s[i]
		column.Fields = s[i].Fields.Among(inFiles...)
		if len(column.Fields) == 0 {
			column.Fields = s[i].Fields.least()
		}
		kept = append(kept, column)
	}
	return kept
}

func (s Schema) least() Schema {
	if len(s) == 0 {
		return nil
	}
	first := s[0]
	first.Fields = first.Fields.least()
	return Schema{first}
}
