//go:build !amd64 || purego

package simd

const hasAVX2 = false

// Vector is false here, so none of these is reached.
const unreachable = "simd: no AVX2 in this build"

func scanAVX2(*byte, int, int, *Marks, *uint32, *Scanned)  { panic(unreachable) }
func intsAVX2(*run, *int64, int)                           { panic(unreachable) }
func floatsAVX2(*run, *int64, int, *power)                 { panic(unreachable) }
func timesAVX2(*run, *int64, *timeTables) int              { panic(unreachable) }
func textsAVX2(*run, *int32, *byte, int, *textOptions) int { panic(unreachable) }
