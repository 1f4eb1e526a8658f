<!-- Twelve pockets, 18 mm square and 6 mm deep. The origin is the floor of the first. -->
<mujoco>
  <default>
    <!-- MuJoCo takes the higher friction of two, so the cell's, which the parts have, decides. -->
    <geom type="box" friction="0" solref="0.004 1" solimp="0.999 0.9999 0.0001" rgba="0.2 0.3 0.5 1"/>
  </default>
  <worldbody>
    <body name="body">
      <geom size="0.061 0.1035 0.009" pos="0.035 0.0675 -0.009"/>
      <geom size="0.0085 0.1035 0.003" pos="-0.0175 0.0675 0.003"/>
      <geom size="0.0085 0.1035 0.003" pos="0.0175 0.0675 0.003"/>
      <geom size="0.0085 0.1035 0.003" pos="0.0525 0.0675 0.003"/>
      <geom size="0.0085 0.1035 0.003" pos="0.0875 0.0675 0.003"/>
      <geom size="0.061 0.0135 0.003" pos="0.035 -0.0225 0.003"/>
      <geom size="0.061 0.0135 0.003" pos="0.035 0.0225 0.003"/>
      <geom size="0.061 0.0135 0.003" pos="0.035 0.0675 0.003"/>
      <geom size="0.061 0.0135 0.003" pos="0.035 0.1125 0.003"/>
      <geom size="0.061 0.0135 0.003" pos="0.035 0.1575 0.003"/>
    </body>
  </worldbody>
</mujoco>
