package rescue

import "slices"

// InLists moves misfits from the elements of lists to the lists' own rows.
// List i has the elements from offsets[i] to offsets[i+1]. Misfits outside them all are dropped.
func InLists(misfits []Misfit, offsets []int32) (moved []Misfit) {
	for _, misfit := range misfits {
		next, _ := slices.BinarySearch(offsets, int32(misfit.Row+1))
		if next == 0 || next == len(offsets) {
			continue
		}
		row := next - 1
		misfit.Element(misfit.Row - int(offsets[row]))
		misfit.Row = row
		moved = append(moved, misfit)
	}
	return moved
}
