package service

import (
	"math"
	"os"
	"runtime/debug"

	"github.com/KimMachineGun/automemlimit/memlimit"

	"arrowfeed/internal/config"
)

// FitMemory lowers the budget to what the container's limit allows, and sets the process's collector to work within it.
func FitMemory(memory config.Memory) config.Memory {
	if limit, err := memlimit.FromCgroup(); err == nil && limit <= math.MaxInt64 {
		memory.Size = min(memory.Size, config.MemoryWithin(int64(limit)).Size)
	}
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(memory.ForHeap())
	}
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(800) // the live heap is small, and the limit bounds the rest
	}
	return memory
}
