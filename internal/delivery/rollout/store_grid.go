package rollout

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"
)

// grid holds a value for some targets. It names each row and column once, so that it fits an annotation however
// the fleet differs. A cell's position is its row's times the number of columns, plus its column's.
type grid[V comparable] struct {
	// Rows and Columns have spaces between.
	Rows    string `json:"rows"`
	Columns string `json:"columns"`
	// Runs holds, for each value, pairs of a position and the number of cells from there on.
	Runs map[V][]int `json:"runs"`

	// values are in the order of their first cells.
	values []V
}

// row holds the filled cells of one, in the order of their columns.
type row[V comparable] struct {
	name  string
	cells []cell[V]
}

type cell[V comparable] struct {
	column string
	value  V
}

func cellsOf[V comparable](byColumn map[string]V) []cell[V] {
	cells := make([]cell[V], 0, len(byColumn))
	for column, value := range byColumn {
		cells = append(cells, cell[V]{column, value})
	}
	slices.SortFunc(cells, func(a, b cell[V]) int { return strings.Compare(a.column, b.column) })
	return cells
}

func gridOf[V comparable](cells map[string]map[string]V) grid[V] {
	var rows []row[V]
	for name, byColumn := range cells {
		rows = append(rows, row[V]{name, cellsOf(byColumn)})
	}
	return gridOfRows(rows)
}

// gridOfRows sorts the rows.
func gridOfRows[V comparable](rows []row[V]) grid[V] {
	slices.SortFunc(rows, func(a, b row[V]) int { return strings.Compare(a.name, b.name) })
	rowNames, named := make([]string, len(rows)), sets.New[string]()
	for i, one := range rows {
		rowNames[i] = one.name
		for _, filled := range one.cells {
			named.Insert(filled.column)
		}
	}
	columns := sets.List(named)
	g := grid[V]{Rows: strings.Join(rowNames, " "), Columns: strings.Join(columns, " "), Runs: map[V][]int{}}
	var last V
	var run []int // The last pair of last's.
	for i, one := range rows {
		column := 0
		for _, filled := range one.cells {
			column += slices.Index(columns[column:], filled.column)
			position := i*len(columns) + column
			if run != nil && filled.value == last && run[0]+run[1] == position {
				run[1]++
				continue
			}
			if last = filled.value; g.Runs[last] == nil {
				g.values = append(g.values, last)
			}
			g.Runs[last] = append(g.Runs[last], position, 1)
			run = g.Runs[last][len(g.Runs[last])-2:]
		}
	}
	return g
}

// each visits the filled cells. It passes over positions that are out of range, since people can edit an annotation.
func (g *grid[V]) each(visit func(row, column string, value V)) {
	rows, columns := strings.Fields(g.Rows), strings.Fields(g.Columns)
	for value, runs := range g.Runs {
		for i := 1; i < len(runs); i += 2 {
			first := max(runs[i-1], 0)
			for position := first; position < min(first+runs[i], len(rows)*len(columns)); position++ {
				visit(rows[position/len(columns)], columns[position%len(columns)], value)
			}
		}
	}
}

func putCell[M ~map[string]map[string]V, V any](cells *M, row, column string, value V) {
	inRow := (*cells)[row]
	put(&inRow, column, value)
	put(cells, row, inRow)
}
