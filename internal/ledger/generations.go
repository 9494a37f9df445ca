package ledger

import (
	"cmp"
	"slices"
	"time"

	"arrowfeed/feed/wire"
)

// Loads holds an object's loads in order of generation.
type Loads []Load

func (loads Loads) find(generation int) (int, bool) {
	return slices.BinarySearchFunc(loads, generation, func(l Load, generation int) int { return cmp.Compare(l.Generation, generation) })
}

// with puts a load in its place, or in that of an older record of it.
func (loads Loads) with(load Load) Loads {
	i, known := loads.find(load.Generation)
	if !known {
		return slices.Insert(loads, i, load)
	}
	loads[i] = load
	return loads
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

// Outdated returns the loads that failed or were replaced before a time, and have not been purged.
func (loads Loads) Outdated(before time.Time) (due Loads) {
	replacements := loads.Replacements()
	for _, load := range loads {
		ended := replacements[load.Generation]
		if load.State == wire.EndFailed {
			ended = &load
		}
		if ended != nil && !load.Purged && ended.Finished.Before(before) {
			due = append(due, load)
		}
	}
	return due
}
