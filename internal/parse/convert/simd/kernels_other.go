//go:build !amd64 || purego

package simd

const hasAVX2 = false

// Vector is false here, so none of these is reached.
const unreachable = "simd: no AVX2 in this build"

func scanAVX2(*byte, int, int, *Marks, *uint32, *Scanned)    { panic(unreachable) }
func intsAVX2(*run, *int64, int64)                           { panic(unreachable) }
func floatsAVX2(*run, *int64, int, *power)                   { panic(unreachable) }
func timesAVX2(*run, *int64, *timeTables) int                { panic(unreachable) }
func ints8AVX2(*run, *int64, int) int                        { panic(unreachable) }
func ints16AVX2(*run, *int64, int) int                       { panic(unreachable) }
func floats8AVX2(*run, *int64, int) int                      { panic(unreachable) }
func floats16AVX2(*run, *int64, int) int                     { panic(unreachable) }
func texts32AVX2(*run, *int32, *byte, int, *textOptions) int { panic(unreachable) }
func texts64AVX2(*run, *int32, *byte, int, *textOptions) int { panic(unreachable) }
func validUTF8AVX2(*byte, int) int                           { panic(unreachable) }
func stringEndsAVX2(*byte, int, *byte)                       { panic(unreachable) }
func boolsAVX2(*run, *int64, int) int                        { panic(unreachable) }
