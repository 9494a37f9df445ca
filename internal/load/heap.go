package load

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"

	"arrowfeed/internal/config"
)

// heap holds estimates to what the process really has, garbage and pools included.
type heap struct {
	memory config.Memory
	// collecting lets one collection serve all loads that are short at once.
	collecting sync.Mutex
}

// makeWay returns by how much some more bytes would pass the ceiling, once all garbage is gone. They fit if that is not above 0.
func (h *heap) makeWay(bytes int64) (excess int64) {
	over := func() int64 { return resident() + bytes - h.memory.Ceiling() }
	if excess = over(); excess <= 0 {
		return excess
	}
	h.collecting.Lock()
	defer h.collecting.Unlock()
	if excess = over(); excess <= 0 {
		return excess
	}
	runtime.GC() // pools last until a second collection
	debug.FreeOSMemory()
	return over()
}

// resident is what the runtime has from the system, and has not given back.
func resident() int64 {
	samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	metrics.Read(samples)
	return int64(samples[0].Value.Uint64() - samples[1].Value.Uint64())
}
