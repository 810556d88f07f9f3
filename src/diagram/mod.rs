//! Labelled graphs drawn as DOT or SVG.
