package review

import "time"

// Review is what the prompt is rendered with.
type Review struct {
	// Title is the pull request's first line.
	Title    string
	OpenedAt time.Time
	Files    []File
}

type File struct {
	Path  string // Relative to the repository.
	Added int
}

// IsLarge reports whether the file gained more than limit lines.
func (f File) IsLarge(limit int) bool { return f.Added > limit }
