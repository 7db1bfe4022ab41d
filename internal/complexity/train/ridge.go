package main

import (
	"slices"

	"github.com/sluice-proxy/sluice/internal/complexity/model"
)

// A design holds texts as rows of a matrix. Its columns are the features, then the words' vectors, then the measures.
type design struct {
	rows   []row
	scales []float64 // of each feature's column
}

type row struct {
	ids          []int32
	norm, target float64
	dense        [len(vector{}) + model.Measures]float64
}

func (d *design) add(v *vocabulary, keys []uint32, measures [model.Measures]float64, target float64) {
	r := row{norm: model.Norm(float64(len(keys))), target: target}
	for _, key := range keys {
		id := v.id(key)
		r.ids = append(r.ids, id)
		if vec := v.features[id].vector; vec != nil {
			for j, x := range vec {
				r.dense[j] += float64(x) * vectorScale / r.norm
			}
		}
	}
	for j, measure := range measures {
		r.dense[len(vector{})+j] = measure * measureScale
	}
	d.rows = append(d.rows, r)
}

// fit stores a ridge regression in one lane of v, and returns its weights. scale weighs a feature by how often it is used.
func (d *design) fit(v *vocabulary, lane int, penalty float64, scale func(uses float64) float64) []float64 {
	d.scales = make([]float64, len(v.features))
	for i := range d.rows {
		for _, id := range d.rows[i].ids {
			d.scales[id]++
		}
	}
	for id, uses := range d.scales {
		v.features[id].uses += uses / 4 // exams are a small part of real traffic
		d.scales[id] = scale(uses)
	}
	w := d.solve(penalty)
	for id, scale := range d.scales {
		f := &v.features[id]
		f.Weights[lane] = w[id] * scale
		if f.vector != nil {
			for j, x := range f.vector {
				f.Weights[lane] += float64(x) * vectorScale * w[len(d.scales)+j]
			}
		}
	}
	return w
}

// solve uses conjugate gradients.
func (d *design) solve(penalty float64) []float64 {
	size := len(d.scales) + len(row{}.dense)
	w, residual, product := make([]float64, size), make([]float64, size), make([]float64, size)
	for i := range d.rows {
		d.addRow(residual, &d.rows[i], d.rows[i].target)
	}
	direction, squares := slices.Clone(residual), dot(residual, residual)
	for step := 0; step < 100 && squares > 1e-2; step++ {
		for j, x := range direction {
			product[j] = penalty * x
		}
		for i := range d.rows {
			d.addRow(product, &d.rows[i], d.predict(direction, &d.rows[i]))
		}
		length, before := squares/dot(direction, product), squares
		for j := range w {
			w[j] += length * direction[j]
			residual[j] -= length * product[j]
		}
		squares = dot(residual, residual)
		for j := range direction {
			direction[j] = residual[j] + squares/before*direction[j]
		}
	}
	return w
}

func (d *design) predict(w []float64, r *row) float64 {
	sum := 0.0
	for _, id := range r.ids {
		sum += w[id] * d.scales[id]
	}
	return sum/r.norm + dot(r.dense[:], w[len(d.scales):])
}

func (d *design) addRow(to []float64, r *row, factor float64) {
	sparse := factor / r.norm
	for _, id := range r.ids {
		to[id] += sparse * d.scales[id]
	}
	for j, x := range &r.dense {
		to[len(d.scales)+j] += factor * x
	}
}

func dot(a, b []float64) (sum float64) {
	for i, x := range a {
		sum += x * b[i]
	}
	return sum
}
