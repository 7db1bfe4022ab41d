package proxy

import "github.com/go-chi/chi/v5"

// Routes lets a test walk the routes.
func (s *Server) Routes() chi.Routes { return s.newRoutes() }
