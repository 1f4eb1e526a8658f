<!-- An open box, 150 mm square and 30 mm deep. The origin is the middle of its floor. -->
<mujoco>
  <default>
    <geom type="box" friction="0" solref="0.004 1" solimp="0.999 0.9999 0.0001" rgba="0.6 0.2 0.2 1"/>
  </default>
  <worldbody>
    <body name="body">
      <geom size="0.079 0.079 0.0025" pos="0 0 -0.0025"/>
      <geom size="0.002 0.079 0.015" pos="-0.077 0 0.015"/>
      <geom size="0.002 0.079 0.015" pos="0.077 0 0.015"/>
      <geom size="0.079 0.002 0.015" pos="0 -0.077 0.015"/>
      <geom size="0.079 0.002 0.015" pos="0 0.077 0.015"/>
    </body>
  </worldbody>
</mujoco>
