package ledger

import (
	"cmp"
	"slices"

	"arrowfeed/feed/wire"
)

// Loads holds an object's loads in order of generation.
type Loads []Load

func (loads Loads) find(generation int) (int, bool) {
	return slices.BinarySearchFunc(loads, generation, func(l Load, generation int) int { return cmp.Compare(l.Generation, generation) })
}

// inOrder sorts one object's records, and keeps the newest of each load.
func inOrder(records Loads) Loads {
	records = slices.DeleteFunc(records, func(l Load) bool { return l.Generation == 0 })
	slices.SortFunc(records, func(a, b Load) int {
		return cmp.Or(cmp.Compare(a.Generation, b.Generation), cmp.Compare(b.revision, a.revision))
	})
	return slices.CompactFunc(records, func(a, b Load) bool { return a.Generation == b.Generation })
}

// Last is the latest load, or the zero Load.
func (loads Loads) Last() Load {
	if len(loads) == 0 {
		return Load{}
	}
	return loads[len(loads)-1]
}

// Replacements maps the generation of each replaced load to the load that
// replaced it. A correction replaces its predecessor and all that it continued.
func (loads Loads) Replacements() map[int]*Load {
	replaced := map[int]*Load{}
	for i, load := range loads {
		if load.State != wire.EndOK || load.Continues {
			continue
		}
		at, known := loads.find(load.Follows.Generation)
		for known {
			earlier := &loads[at]
			replaced[earlier.Generation] = &loads[i]
			if !earlier.Continues {
				break
			}
			at, known = loads.find(earlier.Follows.Generation)
		}
	}
	return replaced
}

// Current returns the loads whose rows stand: those that ended ok and have not been replaced.
func (loads Loads) Current() Loads {
	replaced := loads.Replacements()
	return slices.DeleteFunc(slices.Clone(loads), func(l Load) bool { return l.State != wire.EndOK || replaced[l.Generation] != nil })
}
