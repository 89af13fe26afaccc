package format

import "slices"

// maxDistance bounds the search for a shortest diff, whose memory grows with its square.
const maxDistance = 1500

// keptLines says of each line of b whether an edit from a may have kept it. The usual diff libraries
// pick one of several readings, and after some number of changes call all between them changed.
// Either would have lines formatted that nobody touched, so this one errs the other way.
func keptLines(a, b []string) []bool {
	kept := make([]bool, len(b))
	start := 0
	for len(a) > 0 && start < len(b) && a[0] == b[start] {
		a, kept[start] = a[1:], true
		start++
	}
	for len(a) > 0 && start < len(b) && a[len(a)-1] == b[len(b)-1] {
		a, b, kept[len(b)-1] = a[:len(a)-1], b[:len(b)-1], true
	}
	sharedA, _ := linesAlsoIn(a, b[start:])
	sharedB, positions := linesAlsoIn(b[start:], a)
	for i, common := range commonLines(sharedA, sharedB) {
		kept[start+positions[i]] = common
	}
	return kept
}

// linesAlsoIn returns the lines of a that b holds too, and their places in a. Only these can be kept.
func linesAlsoIn(a, b []string) (lines []string, positions []int) {
	inB := make(map[string]bool, len(b))
	for _, line := range b {
		inB[line] = true
	}
	for i, line := range a {
		if inB[line] {
			lines, positions = append(lines, line), append(positions, i)
		}
	}
	return lines, positions
}

// commonLines says of each line of b whether any shortest diff from a keeps it.
// If the texts are more than maxDistance apart, it says so of all.
func commonLines(a, b []string) []bool {
	forward := reaches(a, b)
	if forward == nil {
		return slices.Repeat([]bool{true}, len(b))
	}
	backward, common := reaches(reversed(a), reversed(b)), make([]bool, len(b))
	distance := len(forward) - 1
	deletions := (distance + len(a) - len(b)) / 2
	// A shortest diff passes wherever some of its changes reach from the start, and the rest from the end.
	for d, row := range forward {
		rest := backward[distance-d]
		for i := max(0, deletions-len(rest)+1); i <= min(d, deletions); i++ {
			shift := 2*i - d
			for x := max(0, shift, len(a)-rest[deletions-i]); x < min(row[i], len(a), len(b)+shift); x++ {
				common[x-shift] = common[x-shift] || a[x] == b[x-shift]
			}
		}
	}
	return common
}

// reaches is Myers' algorithm: reach[d][i] is how far into a one gets with d changes,
// of which i are deletions. Its last row gets to the end. It is nil past maxDistance.
func reaches(a, b []string) (reach [][]int) {
	for d := 0; d <= maxDistance; d++ {
		row, done := make([]int, d+1), false
		for i := range row {
			x := 0
			if i < d {
				x = reach[d-1][i]
			}
			if i > 0 {
				x = max(x, reach[d-1][i-1]+1)
			}
			y := x - (2*i - d)
			for x < len(a) && y < len(b) && a[x] == b[y] {
				x, y = x+1, y+1
			}
			row[i] = x
			done = done || x >= len(a) && y >= len(b)
		}
		if reach = append(reach, row); done {
			return reach
		}
	}
	return nil
}

func reversed(lines []string) []string {
	lines = slices.Clone(lines)
	slices.Reverse(lines)
	return lines
}
