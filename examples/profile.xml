<?xml version="1.0" encoding="UTF-8"?>
<profile format="1">
  <answers question="consent">
    <choice code="yes" weight="9"/>
    <choice code="no" weight="1"/>
  </answers>
  <answers question="age">
    <range min="15" max="24" weight="4"/>
    <range min="25" max="64" weight="5"/>
    <range min="65" max="99" weight="1"/>
  </answers>
  <answers question="worked">
    <choice code="yes" weight="6"/>
    <choice code="no" weight="4"/>
  </answers>
</profile>
