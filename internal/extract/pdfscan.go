package extract

import (
	"github.com/klippa-app/go-pdfium/enums"
	"github.com/klippa-app/go-pdfium/references"
	"github.com/klippa-app/go-pdfium/requests"
)

const (
	// manyShapes is more than a page's tables and rules need. So many may be letters drawn as outlines.
	manyShapes = 3000
	// scanPixels is the longer side of a rendered page: about 240 dots an inch for A4.
	scanPixels = 2800
)

// A scan is a page that has to be looked at, because not all that it shows is text.
type scan struct {
	index  int
	needed bool
	// withText says that its fonts do not tell their letters, so that these must be looked at too.
	withText bool
}

type pageContent struct {
	pictures bool
	shapes   int
}

func (f pdfFile) survey(page requests.Page) (found pageContent, err error) {
	err = f.eachObject(page, func(object references.FPDF_PAGEOBJECT, kind enums.FPDF_PAGEOBJ) error {
		switch kind {
		case enums.FPDF_PAGEOBJ_PATH:
			found.shapes++
		case enums.FPDF_PAGEOBJ_IMAGE:
			size, err := f.lib.FPDFImageObj_GetImagePixelSize(&requests.FPDFImageObj_GetImagePixelSize{ImageObject: object})
			if err != nil || !isOrnament(int(size.Width), int(size.Height)) {
				found.pictures = true
			} else {
				found.shapes++ // a scan may be cut into thin strips
			}
		}
		return nil
	})
	return found, err
}

// scan renders a page without the text that was read already, and gives it to Tesseract.
func (f pdfFile) scan(s scan, title string) error {
	page := f.pageAt(s.index)
	err := f.eachObject(page, func(object references.FPDF_PAGEOBJECT, kind enums.FPDF_PAGEOBJ) (err error) {
		if kind == enums.FPDF_PAGEOBJ_TEXT && !s.withText {
			_, err = f.lib.FPDFPageObj_SetIsActive(&requests.FPDFPageObj_SetIsActive{PageObject: object, Active: false})
		}
		return err
	})
	if err != nil {
		return err
	}
	rendered, err := f.lib.RenderPageInPixels(&requests.RenderPageInPixels{Page: page, Width: scanPixels, Height: scanPixels, RenderFlags: enums.FPDF_RENDER_FLAG_ANNOT})
	if err != nil {
		return err
	}
	defer rendered.Cleanup()
	f.picture(rendered.Result.RenderedImage, title)
	return nil
}

type visitObject func(references.FPDF_PAGEOBJECT, enums.FPDF_PAGEOBJ) error

func (f pdfFile) eachObject(page requests.Page, visit visitObject) error {
	count, err := f.lib.FPDFPage_CountObjects(&requests.FPDFPage_CountObjects{Page: page})
	if err != nil {
		return err
	}
	for i := range count.Count {
		object, err := f.lib.FPDFPage_GetObject(&requests.FPDFPage_GetObject{Page: page, Index: i})
		if err == nil {
			err = f.descend(object.PageObject, visit)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// descend visits an object or, if it is a group, its members.
func (f pdfFile) descend(object references.FPDF_PAGEOBJECT, visit visitObject) error {
	kind, err := f.lib.FPDFPageObj_GetType(&requests.FPDFPageObj_GetType{PageObject: object})
	if err != nil {
		return err
	} else if kind.Type != enums.FPDF_PAGEOBJ_FORM {
		return visit(object, kind.Type)
	}
	count, err := f.lib.FPDFFormObj_CountObjects(&requests.FPDFFormObj_CountObjects{PageObject: object})
	if err != nil {
		return err
	}
	for i := range count.Count {
		member, err := f.lib.FPDFFormObj_GetObject(&requests.FPDFFormObj_GetObject{PageObject: object, Index: uint64(i)})
		if err == nil {
			err = f.descend(member.PageObject, visit)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
