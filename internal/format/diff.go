package format

import "slices"

// maxDistance bounds the search for a shortest diff, whose memory grows with its square.
const maxDistance = 2000

// keptLines says of each line of b whether an edit from a kept it. The usual diff
// libraries give up after some number of changes and call all between them changed,
// which here would have lines formatted that nobody touched. This one errs the other way.
func keptLines(a, b []string) []bool {
	kept := make([]bool, len(b))
	sharedA, _ := linesAlsoIn(a, b)
	sharedB, positions := linesAlsoIn(b, a)
	common, found := commonLines(sharedA, sharedB)
	for _, i := range common {
		kept[positions[i]] = true
	}
	if len(a) == len(b) { // among repeated lines, a replacement in place is the likeliest reading
		inPlace, count := make([]bool, len(b)), 0
		for i := range b {
			if inPlace[i] = a[i] == b[i]; inPlace[i] {
				count++
			}
		}
		if found && count >= len(common) || !found && 2*count >= len(sharedB) {
			return inPlace
		}
	}
	if !found {
		for _, i := range positions {
			kept[i] = true
		}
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

// commonLines returns the places in b of a longest common subsequence, by Myers' algorithm.
// It finds none if the texts are more than maxDistance apart.
func commonLines(a, b []string) (common []int, found bool) {
	// reach[d][i] is how far into a one gets with d changes, of which i are deletions.
	var reach [][]int
	for d := 0; d <= maxDistance; d++ {
		row := make([]int, d+1)
		for i := range row {
			x, _ := startOf(reach, d, i)
			y := x - (2*i - d)
			for x < len(a) && y < len(b) && a[x] == b[y] {
				x, y = x+1, y+1
			}
			row[i] = x
			if x >= len(a) && y >= len(b) {
				return traceBack(append(reach, row), i), true
			}
		}
		reach = append(reach, row)
	}
	return nil, false
}

// startOf returns where in a the best path with d changes and i deletions
// stands after its last change, and how many deletions came before that change.
func startOf(reach [][]int, d, i int) (x, earlier int) {
	switch {
	case d == 0:
		return 0, 0
	case i == 0:
		return reach[d-1][0], 0
	case i == d || reach[d-1][i-1] >= reach[d-1][i]:
		return reach[d-1][i-1] + 1, i - 1
	}
	return reach[d-1][i], i
}

// traceBack returns the places in b of the lines that the path ending with i deletions matched.
func traceBack(reach [][]int, i int) (common []int) {
	for d := range slices.Backward(reach) {
		start, earlier := startOf(reach, d, i)
		for x := start; x < reach[d][i]; x++ {
			common = append(common, x-(2*i-d))
		}
		i = earlier
	}
	return common
}
