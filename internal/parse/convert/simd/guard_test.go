//go:build unix

package simd

import (
	"os"
	"runtime/debug"
	"strings"
	"syscall"
	"testing"
	"unsafe"

	"arrowfeed/internal/parse/cells"
)

// guarded returns a page of memory between two that cannot be touched.
func guarded(t *testing.T) []byte {
	t.Helper()
	page := os.Getpagesize()
	memory, err := syscall.Mmap(-1, 0, 3*page, syscall.PROT_NONE, syscall.MAP_ANON|syscall.MAP_PRIVATE)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = syscall.Munmap(memory) })
	if err := syscall.Mprotect(memory[page:2*page], syscall.PROT_READ|syscall.PROT_WRITE); err != nil {
		t.Fatal(err)
	}
	return memory[page : 2*page : 2*page]
}

func lastOf[T any](page []byte, count int) []T {
	all := unsafe.Slice((*T)(unsafe.Pointer(&page[0])), len(page)/int(unsafe.Sizeof(*new(T))))
	return all[len(all)-count:]
}

func faults(run func()) (faulted bool) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() { faulted = recover() != nil }()
	run()
	return false
}

func TestLoopsStayInsideTheirBuffers(t *testing.T) {
	input, values, texts, indexes := guarded(t), guarded(t), guarded(t), guarded(t)
	if !faults(func() { *(*byte)(unsafe.Add(unsafe.Pointer(&input[0]), len(input))) = 1 }) {
		t.Fatal("the guard page can be written, so this test would prove nothing")
	}
	eachForm(t, func(t *testing.T) {
		for length := range 200 {
			digits := strings.Repeat("1", length)
			for _, cell := range []string{digits, digits + ".5", "1." + digits + "e5", `"` + digits + `"""`} {
				size := 2*cells.Pad + len(cell)
				for _, data := range [][]byte{input[:size:size], input[len(input)-size:]} {
					copy(data[cells.Pad:], cell+",")
					if faults(func() { runAll(data, len(cell), values, texts, indexes) }) {
						t.Fatalf("a loop left its buffers on %q", cell)
					}
				}
			}
		}
	})
}

func runAll(data []byte, length int, values, texts, indexes []byte) {
	c := cells.Column{Data: data, Bounds: []uint32{cells.Pad - 1, uint32(cells.Pad + length)}, Stride: 1, Len: 1, Syntax: cells.Syntax{Quote: '"'}}
	out, state := lastOf[int64](values, 1), []byte{0}
	for _, dense := range []bool{true, false} {
		Scan(data, cells.Pad, cells.Pad+length, &Marks{Delimiter: '1', Newline: '\n', Quote: '"', Dense: dense}, lastOf[uint32](indexes, length+ScanSlack))
	}
	four := c
	four.Len, four.Stride = 4, 0
	for lanes := range 3 {
		(&Numbers{lanes: lanes}).Ints(&four, 0, '"', 1<<62, lastOf[int64](values, 4), lastOf[byte](texts, 4))
		(&Numbers{lanes: lanes}).Floats(&four, 0, '"', '.', lastOf[int64](values, 4), lastOf[byte](texts, 4))
	}
	Bools(&four, 0, '"', lastOf[int64](values, 4), lastOf[byte](texts, 4))
	var pattern TimePattern
	for i := range pattern.At {
		pattern.At[i] = [2]uint8{NoDigit, NoDigit}
	}
	times := NewTimes(1e6)
	times.Learn(c.Raw(0)[:min(length, MaxTimeBytes)], &pattern)
	times.Convert(&c, 0, out, state)
	for _, room := range []int{length, length + textSlack - 1, length + textSlack} {
		text := lastOf[byte](texts, room)[:0]
		Texts(&c, 0, TextRules{Long: length%2 == 0}, &text, []int32{0}, state)
	}
	StringEnds(nil, data)
	ValidUTF8(data[:len(data)-32], 3)
}
