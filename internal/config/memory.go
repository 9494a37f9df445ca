package config

// Memory is what the process works within. Its resident memory passes that by a quarter at most.
// The shares that it is split into leave room for garbage.
type Memory struct{ Size }

// programBytes is resident beside the runtime's memory: the pages of the program itself.
const programBytes = 36 << 20

// MemoryWithin is the most that keeps resident memory within a limit.
func MemoryWithin(limit int64) Memory { return Memory{Size(limit / 5 * 4)} }

// Ceiling is the most that the runtime may hold when a load asks for more. It leaves a margin for what is taken unasked.
func (m Memory) Ceiling() int64 { return int64(m.Size)/32*39 - programBytes }

// ForHeap is the limit that the garbage collector works to. The collector lags on a busy machine, which a small Memory has no room for.
func (m Memory) ForHeap() int64 {
	const lagBytes = 22 << 20
	return min(m.sixteenths(11), m.Ceiling()-lagBytes)
}

// ForLoads is the share that loads are admitted to.
func (m Memory) ForLoads() int64 { return m.sixteenths(7) }

// ForGrownLoads is what that share may grow to. A load that needs more runs alone.
func (m Memory) ForGrownLoads() int64 { return m.sixteenths(8) }

// ForSmallLoads is the share of small files that pass loads which wait.
func (m Memory) ForSmallLoads() int64 { return m.sixteenths(1) }

// ForReadAhead is the share of parallel reads.
func (m Memory) ForReadAhead() int64 { return m.sixteenths(3) }

// sixteenths are of a little less than a small Memory, whose extra quarter does not cover the program.
func (m Memory) sixteenths(count int64) int64 {
	const fixedBytes = programBytes + 8<<20
	size := int64(m.Size)
	return min(size, size+size/4-fixedBytes) / 16 * count
}
