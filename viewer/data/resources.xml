<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/ranktape">
    <file alias="icons/scalable/apps/ranktape.svg">ranktape.svg</file>
    <file>style.css</file>
  </gresource>
</gresources>
