package render

import "os"

// IsStandardOutput reports whether a path that a flag gives means standard output.
func IsStandardOutput(path string) bool { return path == "" || path == "-" }

// SameDestination reports whether two paths lead to standard output, or to one
// file or pipe that exists. A device such as /dev/null can take any number of writers.
func SameDestination(a, b string) bool {
	if IsStandardOutput(a) && IsStandardOutput(b) {
		return true
	}
	first, err := stat(a)
	if err != nil || first.Mode()&os.ModeCharDevice != 0 {
		return false
	}
	second, err := stat(b)
	return err == nil && os.SameFile(first, second)
}

func stat(path string) (os.FileInfo, error) {
	if IsStandardOutput(path) {
		return os.Stdout.Stat()
	}
	return os.Stat(path)
}

// Destination is a file being written, or standard output.
type Destination struct{ *os.File }

// Create opens a path for writing, and empties it.
func Create(path string) (*Destination, error) {
	if IsStandardOutput(path) {
		return &Destination{os.Stdout}, nil
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o666)
	if err != nil {
		return nil, err
	}
	return &Destination{file}, nil
}

// Close leaves standard output open.
func (d *Destination) Close() error {
	if d.File == os.Stdout {
		return nil
	}
	return d.File.Close()
}

// CanStartAgain reports whether creating the destination anew takes back what was written.
func (d *Destination) CanStartAgain() bool {
	info, err := d.Stat()
	if err != nil || d.File == os.Stdout {
		return false
	}
	if info.Mode().IsRegular() {
		return true
	}
	null, err := os.Stat(os.DevNull)
	return err == nil && os.SameFile(info, null)
}
