<?xml version="1.0" encoding="UTF-8"?>
<rules format="1">
  <never name="pregnant_man" if="sex = 'male' and answered(pregnant)"/>
  <universe question="worked" is="consent = 'yes' and age ge 18"/>
</rules>
