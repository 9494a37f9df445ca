package cells

import "sync"

// Pool passes one format's Memory on from file to file.
type Pool[T any, M interface {
	*T
	Memory
}] struct{ idle sync.Pool }

// For returns a block's memory, and first gives it some if it has none.
func (p *Pool[T, M]) For(block *Block) M {
	memory, ok := block.Memory.(M)
	if !ok {
		if memory, ok = p.idle.Get().(M); !ok {
			memory = new(T)
		}
		block.Memory = memory
	}
	return memory
}

// Put keeps memory for another file, unless a long record or many cells have made it large.
func (p *Pool[T, M]) Put(memory M, window []byte, otherBytes int) {
	const mostOtherBytes = 6 * SampleBytes
	if cap(window) <= LongWindow && otherBytes <= mostOtherBytes {
		p.idle.Put(memory)
	}
}
