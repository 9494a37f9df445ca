package readings

const pagePoints = 1 << 12

// pointList holds points in pages, so that growing copies little.
type pointList struct {
	pages [][]point
	count int
}

func (l *pointList) at(id int32) *point {
	return &l.pages[uint32(id)/pagePoints][uint32(id)%pagePoints]
}

func (l *pointList) add(p point) {
	if l.count%pagePoints == 0 {
		l.pages = append(l.pages, make([]point, 0, min(l.count, pagePoints)))
	}
	last := &l.pages[len(l.pages)-1]
	*last = append(*last, p)
	l.count++
}

// from returns the points from a position to the end of their page.
func (l *pointList) from(position int) []point {
	if position == l.count {
		return nil
	}
	return l.pages[position/pagePoints][position%pagePoints:]
}
