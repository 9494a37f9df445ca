package config

// Memory is the most that the process aims to use. The shares that it is split into leave room for garbage.
type Memory struct{ Size }

// ForHeap is the limit that the garbage collector works to.
func (m Memory) ForHeap() int64 { return int64(m.Size) / 16 * 11 }

// ForLoads is the share of the loads that are running.
func (m Memory) ForLoads() int64 { return int64(m.Size) / 16 * 7 }

// ForReadAhead is the share of parallel reads.
func (m Memory) ForReadAhead() int64 { return int64(m.Size) / 16 * 3 }
