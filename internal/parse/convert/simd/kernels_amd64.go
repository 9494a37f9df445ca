//go:build !purego

package simd

import "golang.org/x/sys/cpu"

// Every processor with these also has LZCNT, which x/sys/cpu does not report.
var hasAVX2 = cpu.X86.HasAVX2 && cpu.X86.HasBMI1 && cpu.X86.HasBMI2 && cpu.X86.HasPCLMULQDQ && cpu.X86.HasPOPCNT

//go:noescape
func scanAVX2(data *byte, from, to int, marks *Marks, index *uint32, s *Scanned)

//go:noescape
func intsAVX2(r *run, out *int64, largest int64)

//go:noescape
func floatsAVX2(r *run, out *int64, decimal int, powers *power)

//go:noescape
func timesAVX2(r *run, out *int64, tables *timeTables) int

//go:noescape
func ints8AVX2(r *run, out *int64, decimal int) int

//go:noescape
func ints16AVX2(r *run, out *int64, decimal int) int

//go:noescape
func floats8AVX2(r *run, out *int64, decimal int) int

//go:noescape
func floats16AVX2(r *run, out *int64, decimal int) int

//go:noescape
func texts32AVX2(r *run, ends *int32, out *byte, room int, options *textOptions) int

//go:noescape
func texts64AVX2(r *run, ends *int32, out *byte, room int, options *textOptions) int

//go:noescape
func validUTF8AVX2(text *byte, length int) int

//go:noescape
func stringEndsAVX2(text *byte, vectors int, bits *byte)

//go:noescape
func boolsAVX2(r *run, out *int64, decimal int) int
