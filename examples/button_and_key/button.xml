<mujoco>
  <!-- A push button. The origin is the middle of its cap's top; the cell gives it its force curve. -->
  <default>
    <geom solref="0.004 1" solimp="0.999 0.9999 0.0001"/>
  </default>
  <worldbody>
    <geom name="housing" type="box" size="0.025 0.025 0.02" pos="0 0 -0.03" rgba="0.45 0.5 0.58 1"/>
    <body name="cap">
      <joint name="plunger" type="slide" axis="0 0 -1" range="0 0.000815" armature="0.03" damping="5"
             solreflimit="0.004 1" solimplimit="0.999 0.9999 0.0001"/>
      <geom type="cylinder" size="0.008 0.003" pos="0 0 -0.003" mass="0.003" rgba="0.1 0.7 0.2 1"/>
    </body>
  </worldbody>
</mujoco>
