package schema

import (
	"strconv"
	"strings"
)

// Namer gives the columns of a file names that are neither empty nor repeated.
type Namer struct {
	taken    map[string]bool
	reserved map[string]bool
	suffix   map[string]int
	count    int
}

// Reserve keeps names that are yet to come from being made up for other columns.
func (n *Namer) Reserve(name string) {
	if n.taken == nil {
		n.taken, n.reserved, n.suffix = map[string]bool{Rescued: true}, map[string]bool{}, map[string]int{}
	}
	n.reserved[name] = true
}

// Next names the next column.
func (n *Namer) Next(wanted string) string {
	n.count++
	return n.Rename(wanted)
}

// Folds reports whether other is name in another case, and not the name of a column itself.
func (n *Namer) Folds(other, name string) bool {
	return !n.reserved[other] && strings.EqualFold(other, name)
}

// Rename gives the column just named another name.
func (n *Namer) Rename(wanted string) string {
	n.Reserve(wanted)
	base := wanted
	if base == "" {
		base = Unnamed(n.count - 1)
	}
	name := base
	for n.taken[name] || name != wanted && n.reserved[name] {
		n.suffix[base]++
		name = base + "_" + strconv.Itoa(n.suffix[base]+1)
	}
	n.taken[name] = true
	return name
}

// Unnamed is the name of a column without one, by its position from 0.
func Unnamed(position int) string { return "col_" + strconv.Itoa(position) }
