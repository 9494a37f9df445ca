package load

import "testing"

func TestDemand(t *testing.T) {
	tests := []struct {
		name                  string
		size                  int64
		loads, cores, threads int
		bytes                 int64
	}{
		{"a small file costs by its size", 1 << 10, 1, 16, 1, 288 << 10},
		{"one thread's cost has a ceiling", 7 << 20, 1, 16, 1, 10 << 20},
		{"a large file takes a few threads", 1 << 40, 1, 16, 4, 40 << 20},
		{"loads share the cores", 1 << 30, 2, 4, 2, 20 << 20},
		{"each load has a thread", 1 << 30, 16, 2, 1, 10 << 20},
	}
	for _, tt := range tests {
		if threads, bytes := demand(tt.size, tt.loads, tt.cores); threads != tt.threads || bytes != tt.bytes {
			t.Errorf("%s: got %d threads and %d bytes, want %d and %d", tt.name, threads, bytes, tt.threads, tt.bytes)
		}
	}
}
