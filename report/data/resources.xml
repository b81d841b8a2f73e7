<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/ranktape/report">
    <file>full.report</file>
    <file>screen.report</file>
    <file>check.report</file>
    <file>page.css</file>
    <file>page.js</file>
  </gresource>
</gresources>
