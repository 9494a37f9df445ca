package service

import (
	"os"
	"runtime/debug"

	"github.com/KimMachineGun/automemlimit/memlimit"

	"arrowfeed/internal/config"
)

// FitMemory lowers the budget to the container's limit, and sets the process's collector to work within it.
func FitMemory(memory config.Memory) config.Memory {
	if limit, err := memlimit.FromCgroup(); err == nil && limit < uint64(memory.Size) {
		memory.Size = config.Size(limit)
	}
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(memory.ForHeap())
	}
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(800) // the live heap is small, and the limit bounds the rest
	}
	return memory
}
